package trace

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/table"
)

const typeFromPathWarning = "no rule_name, so task types come from paths; --type sets one instead"

var snakemakeDialect = dialect{
	format: Snakemake,
	names: strings.Fields(`s hms maxrss maxvms maxuss maxpss ioin ioout meanload cputime
		jobid rulename wildcards params threads resources inputsizemb`),
	numbers: strings.Fields("s maxrss ioin ioout meanload cputime"),
	matches: func(s *sheet) bool { return s.has("s") && s.has("hms") },
	read: func(s *sheet) error {
		return s.eachRow(s.NextUnquoted, func() error {
			r := s.snakemakeJob(&s.fields)
			return s.keep(&r)
		})
	},
}

func isSnakemakeJSON(head []byte) bool {
	first, _, _ := bytes.Cut(head, []byte("\n"))
	return bytes.HasPrefix(first, []byte("{")) && bytes.Contains(bytes.ToLower(first), []byte(`"h:m:s"`))
}

func (b *builder) readSnakemakeJSON(in io.Reader) error {
	return eachLine(table.NewLines(in), func(line table.Line) error {
		var object map[string]scalar
		if err := decodeJSON([]byte(line.Text), line.Number, &object); err != nil {
			return b.reject(line.Number, err)
		}
		byKey := make(map[string]string, len(object))
		for name, value := range object {
			byKey[table.Key(name)] = strings.TrimSpace(string(value))
		}
		f := fields{cell: func(key string) string { return byKey[key] }}
		r := b.snakemakeJob(&f)
		if f.err != nil {
			return b.reject(line.Number, f.err)
		}
		return b.add(line.Number, &r)
	})
}

// snakemakeJob reads one row. Several rows in a file are repeats of one job.
func (b *builder) snakemakeJob(f *fields) Record {
	r := Record{ID: b.Name}
	if len(b.Records) > 0 {
		r.ID += "#" + strconv.Itoa(len(b.Records)+1)
	}
	r.Run, r.Type = b.Name, cmp.Or(f.text("rulename"), b.opts.Type)
	if r.Type == "" {
		r.Type = ruleFromPath(b.Path)
		if len(b.Records) == 0 {
			b.warnf(typeFromPathWarning)
		}
	}
	if params := f.text("params"); params != "{}" {
		r.Parameters = params
	}
	r.Measures[estimator.Runtime] = f.number("s")
	r.Measures[estimator.Memory] = positive(mebibytes(f.number("maxrss")))
	// The manual says bytes, but the code writes MiB.
	r.ReadBytes, r.WrittenBytes = mebibytes(f.number("ioin")), mebibytes(f.number("ioout"))
	r.setCPUTime(f.number("cputime"))
	r.Measures[estimator.CPU] = firstKnown(r.Measures[estimator.CPU], divided(f.number("meanload"), 100))
	r.setRequestedCores(f.number("threads").Value)
	readSnakemakeMaps(f, &r)
	return r
}

func mebibytes(m estimator.Measure) estimator.Measure {
	m.Value = math.Round(m.Value * mebibyte)
	return m
}

// numberEntry matches a numeric entry of a JSON object or of a Python dict.
var numberEntry = regexp.MustCompile(`(\w*)\W?\s*:\s*"?(-?[\d.]+(?:[eE][-+]?\d+)?)"?\s*[,}]`)

func readSnakemakeMaps(f *fields, r *Record) {
	if files := f.text("inputsizemb"); files != "" {
		total := estimator.Exactly(0)
		for _, entry := range numberEntry.FindAllStringSubmatch(files, -1) {
			total = plus(total, pointNumber(f, "input_size_mb", entry[2]))
		}
		r.setInput(mebibytes(total))
	}
	resources := map[string]float64{}
	for _, entry := range numberEntry.FindAllStringSubmatch(f.text("resources"), -1) {
		resources[entry[1]] = pointNumber(f, "resources", entry[2]).Value
	}
	r.Declared[estimator.Memory] = cmp.Or(resources["mem_mb"]*1e6, resources["mem_mib"]*mebibyte)
	r.Declared[estimator.Disk] = cmp.Or(resources["disk_mb"]*1e6, resources["disk_mib"]*mebibyte)
	r.Declared[estimator.Runtime] = resources["runtime"] * minute
}

// ruleFromPath takes "bwa" from benchmarks/bwa/a.tsv, and from benchmarks/a.bwa.benchmark.txt.
func ruleFromPath(path string) string {
	generic := []string{".", "..", string(filepath.Separator), "benchmark", "benchmarks", "bench", "log", "logs"}
	if folder := filepath.Base(filepath.Dir(path)); !slices.Contains(generic, strings.ToLower(folder)) {
		return folder
	}
	name := strings.TrimSuffix(nameOf(path), ".benchmark")
	return name[strings.LastIndexByte(name, '.')+1:]
}
