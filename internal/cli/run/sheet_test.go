package run

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"snug.dev/snug/api/v1alpha1"
)

func TestSheetsReadAsSpreadsheetsSaveThem(t *testing.T) {
	want := []v1alpha1.Item{
		{Name: "007", Fields: map[string]v1alpha1.Value{"fastq_1": "a, b.fq"}, InputSize: resource.NewQuantity(1_500_000, resource.BinarySI)},
		{Name: "Größe", Fields: map[string]v1alpha1.Value{"fastq_1": ""}},
	}
	const clean = "name,fastq_1,input_size\n007,\"a, b.fq\",1500000\nGröße,,\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":                  clean,
		"UTF-16":                 wide,
		"semicolons":             "Name;FASTQ 1;Input size (MB)\r\n007;a, b.fq;1,5\r\nGröße;;n/a\r\n",
		"title and blank rows":   "\ufeffSample sheet\t\t\n\t\t\nNAME\tFastq-1\tinputSize\n\n007\ta, b.fq\t1.5 MB\nGröße\t\t\n\t\t\n",
		"grouped digits, spaces": "name , fastq_1 , input_bytes ,\n 007 ,\"a, b.fq\",\"1,500,000\",\nGröße,,,",
	} {
		s, err := parseSheet([]byte(text), sheetLayout{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, s.items); diff != "" || len(s.warnings) > 0 {
			t.Errorf("%s: %s%v", name, diff, s.warnings)
		}
	}
}

func TestTheNameColumnIsFoundOrChosen(t *testing.T) {
	for _, tc := range []struct{ text, flag, want string }{
		{"lane\tSample Name\n1\tleft lung\n", "", "left lung"},
		{"[Header]\nDate,today\n[Data]\nSample_Name,Sample_ID\n,S1\n", "", "S1"},
		{"sample,Run accession\na,SRR1\n", "run_accession", "SRR1"},
	} {
		if s, err := parseSheet([]byte(tc.text), sheetLayout{nameColumn: tc.flag}); err != nil || s.items[0].Name != tc.want {
			t.Errorf("%q gave %+v, %v", tc.text, s, err)
		}
	}
}

func TestBadSheetsNameTheLineAndTheCause(t *testing.T) {
	var long strings.Builder
	for i := range maxItems + 1 {
		fmt.Fprintln(&long, i)
	}
	for text, want := range map[string]string{
		"":                                  "empty",
		"PK\x03\x04":                        "save the sheet as CSV",
		"liver,1\nlung,2\n":                 "no column names the items",
		"name\nGr\xf6\xdfe\n":               "line 2: the text is not UTF-8",
		"name;input_size\na;1,5\nb;1.250\n": `line 3: column "input_size": "1.250", beside "1,5" on line 2`,
		"name,x\n":                          "line 1: no rows",
		"name,x\na,1\nb,2\na,3\n":           `line 4: "a" is also the name on line 2`,
		"name,x\na,1\nTotal:,1\n":           `line 3: "Total:" looks like a row of totals`,
		"name,x\n,1\n":                      `line 2: the column "name" is empty`,
		"name,x\na,1,2\n":                   "line 2: the row has 3 cells",
		"name,x y,X_Y\na,1,2\n":             "line 1: columns 2 and 3",
		"name,aé,aü\na,1,2\n":               "give the same variable",
		"name;input_size\na;1,500\n":        `line 2: column "input_size": "1,500" could hold a decimal mark`,
		"name,input_size\na,-1\n":           "not a size",
		"name,input_size\na,big\n":          "write a size such as",
		"name\n" + long.String():            "line 20002: a task takes at most 20000 items",
	} {
		if _, err := parseSheet([]byte(text), sheetLayout{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}

func TestLostAndMissingColumnsAreReported(t *testing.T) {
	s, err := parseSheet([]byte(",name,lane\n0,a,1\n"), sheetLayout{fields: []string{"lane", "seed"}})
	if err != nil || len(s.warnings) != 2 || !strings.Contains(s.warnings[0], "column 1") || !strings.Contains(s.warnings[1], `"seed"`) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestCellsSurviveWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[a-z$=#'"0,;|é]([ a-z,;"\n]{0,5}[a-z])?`), 1, 20).Draw(t, "values")
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "separator")
		rows := [][]string{{"name", "value"}}
		for i, value := range values {
			rows = append(rows, []string{fmt.Sprint(i), value})
		}
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		s, err := parseSheet(text.Bytes(), sheetLayout{})
		if err != nil || len(s.items) != len(values) {
			t.Fatalf("got %+v, %v", s, err)
		}
		for i, value := range values {
			if got := s.items[i].Fields["value"]; string(got) != value {
				t.Fatalf("row %d holds %q, want %q", i, got, value)
			}
		}
	})
}

func TestASampleMayHaveARowForEachLane(t *testing.T) {
	s, err := parseSheet([]byte("sample,lane\nliver,1\nliver-1,1\nliver,2\n"), sheetLayout{})
	if err != nil {
		t.Fatal(err)
	}
	want := []v1alpha1.Item{
		{Name: "liver-2", Fields: map[string]v1alpha1.Value{"sample": "liver", "lane": "1"}},
		{Name: "liver-1", Fields: map[string]v1alpha1.Value{"sample": "liver-1", "lane": "1"}},
		{Name: "liver-3", Fields: map[string]v1alpha1.Value{"sample": "liver", "lane": "2"}},
	}
	if diff := cmp.Diff(want, s.items); diff != "" {
		t.Error(diff)
	}
	if _, err := parseSheet([]byte("sample,lane\nliver,1\nliver,1\n"), sheetLayout{}); err == nil {
		t.Error("a row that repeats another was accepted")
	}
}

func TestAWorkbookGivesTheItemsOfItsFirstSheetWithNames(t *testing.T) {
	book := excelize.NewFile()
	_, added := book.NewSheet("Samples")
	err := errors.Join(added, book.SetCellStr("Sheet1", "A1", "Read me"),
		book.SetSheetRow("Samples", "A2", &[]string{"name", "Input size (MB)", "note"}),
		book.SetCellStr("Samples", "A3", "007"), book.SetCellValue("Samples", "B3", 1.234))
	saved, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	s, err := parseSheet(saved.Bytes(), sheetLayout{})
	if err != nil {
		t.Fatal(err)
	}
	want := []v1alpha1.Item{{Name: "007", Fields: map[string]v1alpha1.Value{"note": ""}, InputSize: resource.NewQuantity(1_234_000, resource.BinarySI)}}
	if diff := cmp.Diff(want, s.items); diff != "" {
		t.Error(diff)
	}
}
