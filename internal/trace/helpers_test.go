package trace

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parseFlags(args ...string) (Options, error) {
	var opts Options
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	opts.AddFlags(flags)
	err := flags.Parse(args)
	return opts, err
}

// tryRead reads text as the file "sample.txt", with the options that the flags give.
func tryRead(t testing.TB, text string, flags ...string) (*Trace, error) {
	t.Helper()
	opts, err := parseFlags(flags...)
	if err != nil {
		t.Fatal(err)
	}
	return Read(t.Context(), strings.NewReader(text), "sample.txt", opts)
}

func read(t testing.TB, text string, flags ...string) *Trace {
	t.Helper()
	got, err := tryRead(t, text, flags...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// wantRows compares some native columns of every record, with bars between the cells.
func wantRows(t *testing.T, got *Trace, names string, want ...string) {
	t.Helper()
	var rows []string
	for i := range got.Records {
		var cells []string
		for name := range strings.FieldsSeq(names) {
			c, err := columnNamed(name)
			if err != nil {
				t.Fatal(err)
			}
			cells = append(cells, c.format(&got.Records[i]))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Errorf("%s (-want +got):\n%s", names, diff)
	}
}

func wantNotes(t *testing.T, got *Trace, want ...string) {
	t.Helper()
	var notes []string
	for _, note := range got.Notes() {
		notes = append(notes, strings.TrimPrefix(note, got.Path+": "))
	}
	if diff := cmp.Diff(want, notes); diff != "" {
		t.Errorf("notes (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one with %q", err, part)
	}
}

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// folderOf writes files, given by path and content, into a new folder of this name.
func folderOf(t testing.TB, name string, files map[string]string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}
