package protocol

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// The wire format: operators must go on reading this line.
const storedLine = `snug-report/1 {"exit":0,"ms":1500,"cpuMs":1200,"memory":4096,"read":10,"written":20,` +
	`"output":7,"scratch":0,"item":"a\nsnug-report/9 b","entries":{"count":2,"sizes":[5,2]}}`

var storedReport = Report{
	RuntimeMillis: 1500, CPUMillis: 1200, PeakMemoryBytes: 4096, ReadBytes: 10, WrittenBytes: 20,
	OutputBytes: new(int64(7)), Item: "a\nsnug-report/9 b", Entries: &Entries{Count: 2, Sizes: []int64{5, 2}},
}

func TestReportIsFoundAtTheEndOfAMessage(t *testing.T) {
	if got := storedReport.Encode(); got != storedLine {
		t.Errorf("Encode() = %s, want %s", got, storedLine)
	}
	for name, message := range map[string]string{
		"alone":                       storedLine,
		"after the task's message":    "disk on fire\n" + storedLine + "\n",
		"after the runtime's message": "context canceled: " + storedLine,
		"after a forged report":       Report{ExitCode: 3}.Encode() + "\n" + storedLine,
	} {
		got, err := ParseReport(message)
		if diff := cmp.Diff(storedReport, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, diff (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestMessageWithoutAReport(t *testing.T) {
	for _, message := range []string{"", "\n", "out of cheese", storedLine + "\nlater words"} {
		if _, err := ParseReport(message); !errors.Is(err, ErrNoReport) {
			t.Errorf("ParseReport(%q) = %v, want ErrNoReport", message, err)
		}
	}
}

func TestBadReportsNameTheCause(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{"report/1", "report/2", `version "2"`},
		{`"ms":1500`, `"ms":-1`, "runtime is missing or negative"},
		{`"ms":1500`, `"ms":"long"`, "malformed"},
		{`"memory":4096,`, ``, "peak memory is missing"},
		{`"memory":4096`, `"memory":900000000000000000`, "peak memory, 900000000000000000, is above"},
		{`"memory":4096`, `"memory":1e400`, "malformed"},
		{`"exit":0`, `"exit":256`, "exit code, 256"},
		{`"output":7`, `"output":-7`, "output size"},
		{`"count":2`, `"count":100001`, "count of entries"},
		{`"count":2`, `"count":3`, "2 sizes for 3 entries"},
		{`[5,2]`, `[2,5]`, "out of order"},
		{`[5,2]`, `[5,-2]`, "out of range"},
		{`]}}`, `]}}{}`, "malformed"},
		{`"item":"`, `"item":"` + strings.Repeat("x", 4000), "longer than"},
	} {
		_, err := ParseReport(strings.Replace(storedLine, tc.old, tc.new, 1))
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %.40s: error %v, want one with %q", tc.new, err, tc.want)
		}
	}
}

func TestNoPartOfAReportParses(t *testing.T) {
	for cut := 1; cut < len(storedLine); cut++ {
		for _, part := range []string{storedLine[:cut], storedLine[cut:]} {
			if _, err := ParseReport(part); err == nil {
				t.Errorf("ParseReport(%q) succeeded", part)
			}
		}
	}
}

func TestLargestReportFitsAndParses(t *testing.T) {
	text := strings.Repeat("\x01", 10_000)
	entries := SummariseEntries(MaxEntries, func(int) int64 { return MaxBytes })
	line := Report{
		RuntimeMillis: maxMillis, CPUMillis: maxCPUMillis, CPUWaitMillis: maxCPUMillis, PeakMemoryBytes: maxMemoryBytes,
		ReadBytes: MaxBytes, WrittenBytes: MaxBytes, ScratchBytes: MaxBytes, OutputBytes: new(int64(MaxBytes)),
		Item: text, Digest: text, Error: text, Entries: &entries,
	}.Encode()
	if _, err := ParseReport(line); err != nil || len(line) > MaxReportBytes {
		t.Errorf("a report of %d bytes: %v", len(line), err)
	}
}

func TestEntrySizes(t *testing.T) {
	// 127 entries put a sample at every second position.
	squares := SummariseEntries(127, func(position int) int64 { return int64((126 - position) * (126 - position)) })
	for position, want := range map[int]int64{-1: 126 * 126, 0: 126 * 126, 122: 16, 123: 10, 124: 4, 126: 0, 500: 0} {
		if got := squares.Size(position); got != want {
			t.Errorf("Size(%d) = %d, want %d", position, got, want)
		}
	}
	if got := (Entries{}).Size(0); got != 0 {
		t.Errorf("Size of no entries = %d", got)
	}
}

func TestSummaryFallsAndIsExactForShortLists(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 200).Draw(t, "count")
		sizes := rapid.SliceOfN(rapid.Int64Range(0, MaxBytes), count, count).Draw(t, "sizes")
		slices.Sort(sizes)
		slices.Reverse(sizes)
		e := SummariseEntries(count, func(position int) int64 { return sizes[position] })
		if err := e.validate(); err != nil {
			t.Fatal(err)
		}
		for i, size := range sizes {
			mustBeExact := count <= MaxEntrySizes || i == 0 || i == count-1
			if mustBeExact && e.Size(i) != size || e.Size(i) < e.Size(i+1) {
				t.Fatalf("Size(%d) = %d before %d, for an entry of %d", i, e.Size(i), e.Size(i+1), size)
			}
		}
	})
}

func FuzzParseReport(f *testing.F) {
	f.Add(storedLine)
	f.Add("words\n" + Report{ExitCode: 127, Error: "not found"}.Encode())
	f.Fuzz(func(t *testing.T, message string) {
		first, err := ParseReport(message)
		if err != nil {
			return
		}
		second, err := ParseReport(first.Encode())
		diff := cmp.Diff(first, second, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Report{}, "Item", "Digest", "Error"))
		if err != nil || diff != "" {
			t.Fatalf("an accepted report does not survive encoding: %v\n%s", err, diff)
		}
		if first.Entries != nil && first.Entries.Size(first.Entries.Count/2) < 0 {
			t.Fatal("a negative entry size")
		}
	})
}
