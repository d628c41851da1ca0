package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/table"
)

// slurmMarks are fields that tell sacct from another table with a job id.
var slurmMarks = strings.Fields("elapsed elapsedraw maxrss reqmem totalcpu timelimit timelimitraw alloccpus reqtres exitcode")

var slurmDialect = dialect{
	format: Slurm,
	names: slices.Concat(slurmMarks, strings.Fields(`jobid jobidraw jobname submitline user account partition qos cluster
		submit eligible start end maxdiskread maxdiskwrite reqcpus ncpus nnodes state tresusageintot`)),
	numbers: strings.Fields("maxrss reqmem maxdiskread maxdiskwrite"),
	dates:   strings.Fields("submit start end"),
	matches: isSlurm,
	read:    readSlurm,
}

// isSlurm also knows an export that a spreadsheet has saved with another separator.
func isSlurm(s *sheet) bool {
	if !s.has("jobid") && !s.has("jobidraw") {
		return false
	}
	marks := len(s.indexes(slurmMarks))
	if s.Separator == '|' {
		return marks > 0 || s.has("start") && s.has("end")
	}
	// The names that sacct writes are single words.
	return marks > 2 || marks > 0 && !strings.ContainsAny(strings.Join(s.Header, ""), "_ ")
}

// xdmodHeader is the order in which Open XDMoD has sacct write its fields, with no header.
var xdmodHeader = strings.Fields(`JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End
	Elapsed ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName`)

var xdmodRow = regexp.MustCompile(`^\d[^|]*\|\d+\|([^|]*\|){8}\d{4}-[^|]*\|([^|]*\|){4}\d+:\d+\|[A-Z_]+[^|]*\|([^|]*\|){8}`)

func isXDMoD(sample []table.Line) bool {
	first := slices.IndexFunc(sample, func(line table.Line) bool { return !line.Blank() })
	return first >= 0 && xdmodRow.MatchString(sample[first].Text)
}

// slurmLog is the state of reading one export.
type slurmLog struct {
	*sheet
	// latest finds the record that a step belongs to.
	latest map[slurmID]slurmJob
}

type slurmID struct{ cluster, id string }

type slurmJob struct {
	record int
	submit float64
}

const skippedJob = -1

func readSlurm(s *sheet) error {
	log := slurmLog{s, map[slurmID]slurmJob{}}
	if err := s.eachRow(log.nextRow, log.readRow); err != nil {
		return err
	}
	for i := range s.Records {
		s.Records[i].setJobOutcome(s.Records[i].Outcome)
	}
	return nil
}

// nextRow mends a row with a bar in its one free-text field, which sacct does not escape.
// Where there are two such fields, a pipeline in the command is by far the likelier.
func (l slurmLog) nextRow() (table.Row, error) {
	row, err := l.NextUnquoted()
	free := l.indexes([]string{"submitline", "jobname"})
	if spare := len(row.Cells) - len(l.Header); err == nil && spare > 0 && len(free) > 0 && l.Separator == '|' {
		row.Cells = mergeCells(row.Cells, free[0], spare, l.Separator)
	}
	return row, err
}

func (l slurmLog) readRow() error {
	id, _, isStep := strings.Cut(cmp.Or(l.text("jobid"), l.text("jobidraw")), ".")
	key := slurmID{l.intern(l.text("cluster")), strings.Clone(id)}
	outcome, isUnfinished, err := outcomeNamed(l.text("state"))
	if err != nil {
		l.fail("state", err)
	}
	if isStep {
		l.readStep(key, outcome)
		return nil
	}
	r := l.job(id, outcome)
	earlier, repeated := l.latest[key]
	l.latest[key] = slurmJob{record: skippedJob}
	switch {
	case l.err != nil:
	case isUnfinished || strings.Contains(id, "["):
		l.skip(l.row.Number, unfinished)
	case l.has("start") && !r.StartKnown:
		l.skip(l.row.Number, neverRan)
	case repeated && earlier.record != skippedJob && r.SubmitKnown && earlier.submit == r.Submitted:
		l.skip(l.row.Number, "a repeat of an earlier job")
	default:
		if err := l.keep(&r); err != nil || l.err != nil {
			return err
		}
		l.latest[key] = slurmJob{len(l.Records) - 1, r.Submitted}
	}
	return nil
}

func (l slurmLog) job(id string, outcome Outcome) Record {
	r := Record{ID: id, Outcome: outcome}
	r.Run, r.Type, r.Parameters = l.Name, l.text("jobname"), l.text("submitline")
	r.User, r.Site = cmp.Or(l.text("user"), l.text("account")), l.text("cluster")
	r.Queue = cmp.Or(l.text("partition"), l.text("qos"))

	submit, start := l.instant("submit", baseUnit), l.instant("start", baseUnit)
	r.Measures[estimator.Runtime] = firstKnown(l.span("elapsedraw", baseUnit), l.span("elapsed", baseUnit),
		between(start, l.instant("end", baseUnit)))
	r.setTimes(submit, start)
	// Without accounting, and with sacct -X, TotalCPU is zero.
	r.setCPUTime(positive(l.span("totalcpu", baseUnit)))
	l.addUsage(&r)

	// sacct shortens a count as it does a size: 2K CPUs.
	allocated := firstKnown(positive(l.size("alloccpus")), positive(l.size("ncpus")))
	r.setRequestedCores(firstKnown(positive(l.size("reqcpus")), l.resource("reqtres", "cpu"), allocated).Value)
	r.Declared[estimator.Runtime] = firstKnown(l.span("timelimitraw", minutes), l.span("timelimit", minutes)).Value
	r.Declared[estimator.Memory] = l.requestedMemory(cmp.Or(allocated.Value, r.Cores))
	return r
}

func (l slurmLog) readStep(key slurmID, outcome Outcome) {
	job, ok := l.latest[key]
	if !ok {
		l.skip(l.row.Number, "a step whose job is not in the file")
	}
	if !ok || job.record == skippedJob {
		return
	}
	r := &l.Records[job.record]
	l.addUsage(r)
	if outcome == OutOfMemory {
		r.Outcome = OutOfMemory
	}
}

// addUsage prefers the sum over a step's ranks to MaxRSS, which is its largest rank.
func (l slurmLog) addUsage(r *Record) {
	memory := larger(l.size("maxrss"), l.resource("tresusageintot", "mem"))
	r.Measures[estimator.Memory] = positive(larger(r.Measures[estimator.Memory], memory))
	r.ReadBytes = larger(r.ReadBytes, l.size("maxdiskread"))
	r.WrittenBytes = larger(r.WrittenBytes, l.size("maxdiskwrite"))
}

// span reads a duration that may be a word such as UNLIMITED.
func (l slurmLog) span(key string, bare unit) estimator.Measure {
	switch strings.ToUpper(l.cell(key)) {
	case "UNLIMITED", "PARTITION_LIMIT", "INVALID":
		return estimator.Measure{}
	}
	return l.duration(key, bare)
}

// resource reads one entry of a list such as "cpu=8,mem=24000M".
func (l slurmLog) resource(key, name string) estimator.Measure {
	for entry := range strings.SplitSeq(l.cell(key), ",") {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return l.parse(key, value, size, binaryBytes)
		}
	}
	return estimator.Measure{}
}

// perCPUFlag is a bit that old releases of sacct leave in a request for each CPU, in MiB.
const perCPUFlag = 1 << 31 * mebibyte

// requestedMemory returns the job's total. Up to Slurm 20.11, ReqMem is for each CPU or node.
func (l slurmLog) requestedMemory(cpus float64) float64 {
	text := strings.TrimSuffix(l.cell("reqmem"), "?")
	amount := strings.TrimRight(text, "cnCN")
	// ReqMem without a prefix is in MiB.
	bytes := l.parse("reqmem", amount, size, unit{times: mebibyte, per: 1, base: 1024}).Value
	switch per := strings.ToLower(text[len(amount):]); {
	case bytes >= perCPUFlag:
		bytes = (bytes - perCPUFlag) * cpus
	case per == "c":
		bytes *= cpus
	case per == "n":
		bytes *= cmp.Or(l.size("nnodes").Value, l.resource("reqtres", "node").Value, 1)
	}
	return cmp.Or(bytes, l.resource("reqtres", "mem").Value)
}
