package replay

import (
	"cmp"
	"maps"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/joblog"
)

// publishedWalltimeErrors are the averages in section 5.2 of Goyeneche et al.
var publishedWalltimeErrors = map[estimator.Method]float64{joblog.Weighted: 0.29, joblog.Dynamic: 0.64}

// templateTables returns the paper's averages, then its Tables 5 and 6 for every method.
func templateTables(passes []*walltimePass) []Table {
	tables := []Table{{
		Title:   "Average error, by the paper's measure",
		Columns: []string{"method", "error", "in the paper", "jobs"},
		Note: "The templates' percent errors, weighted by their jobs. As in Goyeneche et al., only jobs with " +
			"a name and a user count. Their figures are for the UK National Grid Service.",
	}}
	for _, pass := range passes {
		var jobs int
		var weighted float64
		table := Table{
			Title:   "Templates of " + pass.method,
			Columns: []string{"template", "mean walltime (s)", "mean error (s)", "error", "jobs"},
		}
		rules := slices.SortedFunc(maps.Keys(pass.byRule), func(a, b string) int {
			return cmp.Or(cmp.Compare(pass.byRule[a].share(), pass.byRule[b].share()), cmp.Compare(a, b))
		})
		for _, rule := range rules {
			e := pass.byRule[rule]
			table.Add(Text(rule), Number(e.total/float64(e.jobs)), Number(e.missed/float64(e.jobs)), Percent(e.share()), Count(e.jobs))
			jobs, weighted = jobs+e.jobs, weighted+e.share()*float64(e.jobs)
		}
		published := Absent()
		if share, ok := publishedWalltimeErrors[estimator.Method(pass.method)]; ok {
			published = Percent(share)
		}
		tables[0].Add(Text(pass.method), Percent(weighted/float64(jobs)), published, Count(jobs))
		if jobs > 0 {
			tables = append(tables, table)
		}
	}
	return tables
}
