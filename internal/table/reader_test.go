package table

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// readAll returns the header, then the rows. One byte at a time splits every line ending.
func readAll(text string, opts Options) ([][]string, error) {
	r, err := NewReader(NewLines(Decode(iotest.OneByteReader(strings.NewReader(text)))), opts)
	if err != nil {
		return nil, err
	}
	for rows := [][]string{r.Header}; ; {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.Clone(row.Cells))
	}
}

func TestWaysToSaveOneTable(t *testing.T) {
	want := [][]string{{"sample", "reads"}, {"Zoë", "a b"}, {"lung", ""}}
	for name, text := range map[string]string{
		"commas":          "sample,reads\nZoë,a b\nlung,\n",
		"tabs and CR":     "sample\treads\rZoë\ta b\rlung\t",
		"bars and CRLF":   "\ufeffsample|reads\r\nZoë|a b\r\nlung|\r\n",
		"Excel on DOS":    "sep=;\nsample;reads\nZoë;a b\nlung;\n\x1a",
		"padded quotes":   "sample , reads\n\"Zoë\", \"a b\" \n lung,\"\"\n",
		"title and blank": "My samples;\n;\n\nsample;reads\nZoë;a b\n;\n# checked\nlung;\n",
		"joined files":    "sample,reads\nZoë,a b\n\ufeffSample,Reads\nlung,\n",
	} {
		for way, opts := range map[string]Options{"shape": {}, "names": {Known: func(key string) bool { return key == "reads" }}} {
			got, err := readAll(text, opts)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s, by %s: %v (-want +got):\n%s", name, way, err, diff)
			}
		}
	}
}

func TestOneColumn(t *testing.T) {
	got, err := readAll("\nsample\nliver\nsample\n", Options{})
	if diff := cmp.Diff([][]string{{"sample"}, {"liver"}, {"sample"}}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "the file is empty",
		"a,b\n1,2\"\n\"x\ny\",2\n1,2,\n": "line 5: the row has 3 cells, but the header has 2",
		"a,b\n1,\"2\n":                   "line 2: a quote opens here and is not closed",
		"a,b,c\n1,2\n3,4\n5,6\n":         "line 2: the row has 2 cells, but the header has 3",
		"a,b\n1,2\ncafé,caf\xe9\n":       "line 3: the text is not UTF-8; save the file as UTF-8",
		"\ufeffa,b\n\xff,2\n":            "line 2: the text is not UTF-8",
		"a\x00,\x00b\x00":                "line 1: there is a zero byte",
		"a,b\n\"x\" y,1\n\"z\",2\n":      "line 2: a quote is out of place",
	} {
		if _, err := readAll(text, Options{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", text, err, want)
		}
	}
}

func TestWrittenCellsReadBackAndAreNeverFormulas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a ,\t\n\"'=+-@#"))).Draw(t, "text")
		cell := SafeCell(text)
		if cell != "" && strings.Contains(formulaStarts, cell[:1]) {
			t.Fatalf("%q is a formula", cell)
		}
		rows, err := readAll(string(AppendRow([]byte("x,y\n"), []string{cell, "1"})), Options{Known: func(key string) bool { return key == "x" }})
		if err != nil || len(rows) != 2 || PlainCell(rows[1][0]) != text {
			t.Fatalf("read %q, %v", rows, err)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add("Title\n\na;b\n\"1\n2\";3\r\n")
	f.Add("\xff\xfea\x00,\x00b\x00")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := readAll(text, Options{})
		for _, row := range rows {
			if len(row) > len(rows[0]) {
				t.Fatalf("row %q is wider than the header %q", row, rows[0])
			}
		}
	})
}
