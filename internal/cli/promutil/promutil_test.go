package promutil

import (
	"testing"
	"time"
)

func TestSpan(t *testing.T) {
	now := time.Date(2026, time.March, 20, 12, 0, 0, 0, time.UTC)
	for given, want := range map[[2]string]string{
		{"14d", ""}:                            "03-06 12:00 to 03-20 12:00",
		{"2W", "1d"}:                           "03-05 12:00 to 03-19 12:00",
		{"2026-03-01", "2026-04-01"}:           "03-01 00:00 to 03-20 12:00",
		{"36h", "2026-03-10T02:00:00+02:00"}:   "03-08 12:00 to 03-10 00:00",
		{"2026-03-21", ""}:                     "",
		{"03/04/2026", ""}:                     "",
		{"14", ""}:                             "",
		{"0d", ""}:                             "",
		{"2y", ""}:                             "",
		{"2026-03-02", "2026-03-01T00:00:00Z"}: "",
	} {
		from, to, err := span(given[0], given[1], now)
		if got := from.UTC().Format("01-02 15:04") + " to " + to.UTC().Format("01-02 15:04"); (err == nil) != (want != "") || err == nil && got != want {
			t.Errorf("%q gives %s and %v, want %q", given, got, err, want)
		}
	}
}
