package trace

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestEveryFormatReadsHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
			return encoded
		}
	}
	ways := map[string]func(string) string{
		"gzip":        func(text string) string { return gzipped(t, text) },
		"BOM":         func(text string) string { return "\ufeff" + text },
		"CRLF":        strings.NewReplacer("\n", "\r\n").Replace,
		"CR":          strings.NewReplacer("\n", "\r").Replace,
		"blank lines": func(text string) string { return "\n \n" + text + "\n\n" },
		"UTF-16":      utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":    utf16(unicode.BigEndian, unicode.UseBOM),
	}
	for name := range fixtureFormats {
		clean := read(t, fixture(t, name))
		for way, save := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				if got, want := written(t, read(t, save(fixture(t, name)))), written(t, clean); got != want {
					t.Errorf("(-clean +saved):\n%s", cmp.Diff(want, got))
				}
			})
		}
	}
}

func TestTablesThatMeanTheSame(t *testing.T) {
	const header = "type,start_seconds,runtime_seconds,peak_memory_bytes\n"
	for name, c := range map[string]struct{ text, flags string }{
		"a grouped moment":       {text: "type;start;runtime;peak_memory_bytes\nsort;1.710.406.800,0;1830,5;2097152\n"},
		"a month by name":        {text: header + "sort,14 Mar 2024 09:00,1830.5,2097152\n"},
		"clean":                  {text: header + "sort,1710406800,1830.5,2097152\n"},
		"German spreadsheet":     {text: "Export;;;\n;;;\nType;Start;Runtime (s);Peak Memory Bytes\nsort;14.03.2024 09:00;1.830,5;2.097.152\n"},
		"American spreadsheet":   {text: header + `sort,3/14/2024 9:00 AM,"1,830.5","2,097,152"` + "\nTotal,,1830.5,2097152\n"},
		"units in names":         {text: "TYPE\tstart_ms\truntime_ms\tMax RSS [KiB]\nsort\t1710406800000\t1830500\t2048\n"},
		"units in cells":         {text: header + "sort,2024-03-14T10:00:00+01:00,30m 30.5s,2Mi\n"},
		"a row of units":         {text: header + ",(s),(s),(bytes)\nsort,1710406800,0:30:30.5,2.097152e6\n"},
		"aligned with spaces":    {text: "type  start       runtime  peak_memory_bytes\nsort  1710406800  1830.5   2097152\n"},
		"day numbers":            {text: "name,start_time,runtime,max_rss_mib\nsort,45365.3750000,1830.5,2\n"},
		"a start and an end":     {text: "job_name,start_time,end_time,peak_memory_bytes\nsort,1710406800000,1710408630500,2097152\n"},
		"mapped columns":         {"tool,t0,took,mem\nsort,1710406800,1830500,2\n", "--column=type=tool,start=t0 --column=runtime=took:ms --column=peak_memory=mem:MiB"},
		"a unit that settles MB": {header + "sort,1710406800,1830.5,2 MB\n", "--column=peak_memory_bytes=peak_memory_bytes:KiB"},
		"no header and no type":  {"1710406800;1830,5;2097152\n", "--header=start,runtime,peak_memory_bytes --type=sort"},
		"a stated decimal mark":  {"type;start;runtime;peak_memory_bytes\nsort;1710406800;1830,500;2097152\n", "--decimal=comma"},
	} {
		t.Run(name, func(t *testing.T) {
			wantRows(t, read(t, c.text, strings.Fields(c.flags)...), "type start runtime peak_memory", "sort|1710406800|1830.5|2097152")
		})
	}
}

func TestOneCellSettlesTheFile(t *testing.T) {
	got := read(t, "type;start;runtime\na;02/03/2024;1,234\na;14/03/2024;0,5\n")
	wantRows(t, got, "start runtime", "1709337600|1.234", "1710374400|0.5")
	wantRows(t, read(t, "type,start,runtime\na,02/03/2024,1.234\n", "--date-order=mdy"), "start runtime", "1706918400|1.234")
}

func TestAnotherTableByItsUsualNames(t *testing.T) {
	got := read(t, fixture(t, "other.csv"))
	wantRows(t, got, "run task type user distribution runtime peak_memory outcome",
		"sample|71|relax|ada|30|600|1611137024|succeeded", "sample|72|relax|bo|300|7200|2147483648|out-of-time")
	wantNotes(t, got, "skipped 1 row, at line 4: not finished")
}

func TestASizeWithNoUnitIsNotGuessed(t *testing.T) {
	got := read(t, "name,run_time,mem_req\na,1,4000\n")
	wantRows(t, got, "runtime requested_memory", "1|")
	if notes := strings.Join(got.Notes(), "\n"); !strings.Contains(notes, "--column 'requested_memory_bytes=mem_req:MiB'") {
		t.Errorf("notes = %q, want the flag that reads the column", notes)
	}
}

func TestAMappingAddsToAKnownFormat(t *testing.T) {
	wantRows(t, read(t, fixture(t, "nextflow-human.txt"), "--column=input_bytes=rchar"), "runtime input", "120|1610612736", "0.85|0", "3.5|")
}

func TestAMappedColumnOfAFailedTaskIsALowerBound(t *testing.T) {
	got := read(t, "name\tstatus\trealtime\tvmem\nA\tFAILED\t1s\t1 MB\n", "--column=peak_memory=vmem")
	wantRows(t, got, "peak_memory lower_bounds", "1048576|runtime memory progress")
}

func TestBadFlags(t *testing.T) {
	for flag, want := range map[string]string{
		"--column=type":           "want ours=theirs",
		"--column=colour=x":       `no native column "colour"`,
		"--column=type=a,type=b":  "type is mapped twice",
		"--decimal=dot":           "choose comma or point",
		"--date-order=year-first": "choose dmy or mdy",
	} {
		_, err := parseFlags(flag)
		wantError(t, err, want)
	}
}

func TestAColumnThatReadsTwoWaysIsRefusedWithBothCells(t *testing.T) {
	pastTheSample := strings.Repeat("a\t1\t1\n", 2000)
	for rows, want := range map[string]string{
		"a\t1,5\t1\na\t1.250\t1\n":                      `line 3: runtime: "1.250", beside "1,5" on line 2, could hold`,
		"a\t1.250\t1\na\t1,5\t1\n":                      `line 2: runtime: "1.250", beside "1,5" on line 3, could hold`,
		"a\t1.250\t1\n" + pastTheSample + "a\t1,5\t1\n": `line 2003: runtime: "1,5", beside "1.250" on line 2, could hold`,
		"a\t1.250\t1\na\t1,250\t1\n":                    `line 3: runtime: "1,250", beside "1.250" on line 2, could hold`,
		"a\t1.250\t1,5\n":                               `line 2: runtime: "1.250", beside "1,5" on line 2, could hold`,
		"a\t1\t14/03/2024\na\t1\t03/15/2024\n":          `line 3: start: "03/15/2024", beside "14/03/2024" on line 2, could have`,
	} {
		_, err := tryRead(t, "type\truntime\tstart\n"+rows, "--skip-bad-rows")
		wantError(t, err, want)
	}
}

func TestThousandsReadWhereACellShowsThem(t *testing.T) {
	wantRows(t, read(t, "type\truntime\na\t1,5\na\t1.250\na\t2.000,5\n"), "runtime", "1.5", "1250", "2000.5")
	wantRows(t, read(t, "type;runtime;input_bytes\na;1,5;1.250\n"), "runtime input", "1.5|1250")
	wantRows(t, read(t, "type,runtime,input_bytes\na,1.5,\"1,250\"\n"), "runtime input", "1.5|1250")
	wantRows(t, read(t, "type\truntime\na\t1,5\na\t1.250\n", "--decimal=comma"), "runtime", "1.5", "1250")
}

// Some releases of Nextflow write percentages in the user's locale, and durations with a point.
func TestEachColumnHasItsOwnDecimalMark(t *testing.T) {
	wantRows(t, read(t, "name\trealtime\t%cpu\nA\t20.1s\t97,5%\n"), "runtime cpu_cores", "20.1|0.975")
}
