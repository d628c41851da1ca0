package replay

import (
	"context"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/estimator/stats"
)

// TaskType is the history of one task type, from traces or from a cluster.
type TaskType struct {
	Name         string
	Observations []*estimator.Observation
	// Read and Written are the bytes that tasks read and wrote, where that was recorded.
	Read, Written []float64
}

// TaskTypes returns the application's task types, in order of first appearance.
func (a *Application) TaskTypes() []TaskType {
	var types []TaskType
	positions := map[string]int{}
	for i, name := range a.typeNames() {
		types, positions[name] = append(types, TaskType{Name: name}), i
	}
	for _, r := range a.Records {
		t := &types[positions[r.Type]]
		t.Observations = append(t.Observations, &r.Observation)
		t.Read, t.Written = appendExact(t.Read, r.ReadBytes), appendExact(t.Written, r.WrittenBytes)
	}
	return types
}

func (a *Application) typeNames() []string {
	var names []string
	seen := map[string]bool{}
	for _, r := range a.Records {
		if !seen[r.Type] {
			names, seen[r.Type] = append(names, r.Type), true
		}
	}
	return names
}

func appendExact(values []float64, m estimator.Measure) []float64 {
	if m.Certainty != estimator.Exact {
		return values
	}
	return append(values, m.Value)
}

func (t TaskType) samples(target estimator.Target) []float64 {
	var values []float64
	for i := range t.Observations {
		values = appendExact(values, t.Observations[i].Measures[target])
	}
	return values
}

func (t TaskType) inputs() []float64 {
	var values []float64
	for i := range t.Observations {
		if o := t.Observations[i]; o.InputKnown {
			values = append(values, o.InputBytes)
		}
	}
	return values
}

// typeTrees holds a task type's tree for each target, or nil.
type typeTrees [estimator.NumTargets]*estimator.Tree

// Characterise returns the profile, correlation and cluster tables of Ferreira da Silva
// et al. (2015), and the regression tree's rules in words.
func Characterise(ctx context.Context, types []TaskType, threshold float64) ([]Table, error) {
	trees, err := Map(ctx, types, func(_ context.Context, t TaskType) (trees typeTrees, _ error) {
		for _, target := range workflowTargets {
			trees[target] = estimator.BuildTreeOf(t.Observations, target, threshold)
		}
		return trees, nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(profileTables(types), []Table{correlationTable(types, trees)}, subsetTables(types, trees)), nil
}

func profileTables(types []TaskType) []Table {
	profile := Table{
		Title:   "Profile",
		Columns: []string{"task type", "tasks", "runtime", "σ", "read", "σ", "written", "σ", "memory", "σ"},
	}
	sizes := Table{
		Title:   "Sizes and CPU",
		Columns: []string{"task type", "tasks", "input", "σ", "output", "σ", "disk", "σ", "cpu", "σ"},
	}
	for _, t := range types {
		lead := []Cell{Text(t.Name), Count(len(t.Observations))}
		of := func(target estimator.Target) []Cell { return meanCells(t.samples(target), target) }
		bytes := func(values []float64) []Cell { return meanCells(values, estimator.Output) }
		profile.Add(slices.Concat(lead, of(estimator.Runtime), bytes(t.Read), bytes(t.Written), of(estimator.Memory))...)
		sizes.Add(slices.Concat(lead, bytes(t.inputs()), of(estimator.Output), of(estimator.Disk), of(estimator.CPU))...)
	}
	return []Table{profile, sizes}
}

// meanCells returns the mean and the standard deviation, which one value does not have.
func meanCells(values []float64, target estimator.Target) []Cell {
	if len(values) == 0 {
		return []Cell{Absent(), Absent()}
	}
	mean, deviation := stats.MeanAndDeviation(values)
	if len(values) == 1 {
		return []Cell{amount(target, mean), Absent()}
	}
	return []Cell{amount(target, mean), amount(target, deviation)}
}

func correlationTable(types []TaskType, trees []typeTrees) Table {
	table := Table{
		Title:   "Correlation with input size",
		Columns: append([]string{"task type"}, targetNames(workflowTargets)...),
		Note:    "Pearson's ρ, or n/a where input size or the target is constant or not recorded.",
	}
	for i, t := range types {
		row := []Cell{Text(t.Name)}
		for _, target := range workflowTargets {
			cell := Absent()
			if tree := trees[i][target]; tree != nil {
				cell = Fixed(tree.Correlation(), 2)
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

func subsetTables(types []TaskType, trees []typeTrees) []Table {
	clusters := Table{
		Title:   "Clusters",
		Columns: []string{"task type", "target", "cluster", "tasks", "ρ", "mean", "σ", "estimate"},
	}
	rules := Table{Title: "Rules", Columns: []string{"task type", "tasks", "rule"}}
	for i, t := range types {
		for _, target := range workflowTargets {
			if trees[i][target] == nil {
				continue
			}
			for n, s := range trees[i][target].Subsets() {
				clusters.Add(Text(t.Name), Text(target.String()), Count(n+1), Count(s.Rule.Samples),
					Fixed(s.Correlation, 2), amount(target, s.Mean), amount(target, s.Deviation), Text(s.Rule.Kind))
				rules.Add(Text(t.Name), Count(s.Rule.Samples), Text(s.Rule.Describe(target)))
			}
		}
	}
	return []Table{clusters, rules}
}
