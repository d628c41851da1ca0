package logs

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestWritesOfAnySizeReadBackWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	rapid.Check(t, func(t *rapid.T) {
		writes := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a\n\x00é")))).Draw(t, "writes")
		tail, limit := rapid.Int64Range(0, 50).Draw(t, "tail"), rapid.Int64Range(1, 200).Draw(t, "limit")
		log, err := Create(path)
		for _, text := range writes {
			_, writeErr := io.WriteString(log, text)
			err = errors.Join(err, writeErr)
		}
		var got strings.Builder
		if err := errors.Join(err, log.Close(), log.Copy(t.Context(), &got, Options{TailLines: &tail, LimitBytes: &limit})); err != nil {
			t.Fatal(err)
		}

		lines := slices.Collect(strings.Lines(strings.Join(writes, "")))
		want := strings.Join(lines[max(0, len(lines)-int(tail)):], "")
		if want = want[:min(len(want), int(limit))]; got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestTimes(t *testing.T) {
	log, err := Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(log, "line\n")
	var stamped, later strings.Builder
	err = errors.Join(err, log.Close(),
		log.Copy(t.Context(), &stamped, Options{Timestamps: true}),
		log.Copy(t.Context(), &later, Options{Since: time.Now().Add(time.Hour)}))
	stamp, text, _ := strings.Cut(stamped.String(), " ")
	_, parseErr := time.Parse(time.RFC3339Nano, stamp)
	if err := errors.Join(err, parseErr); err != nil || text != "line\n" || later.Len() > 0 {
		t.Errorf("got %q with times and %q from an hour ahead, error %v", &stamped, &later, err)
	}
}
