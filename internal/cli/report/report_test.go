package report

import (
	"testing"
	"time"
)

func TestFirstDay(t *testing.T) {
	// In UTC this is 2 March, at 01:00.
	now := time.Date(2026, time.March, 1, 20, 0, 0, 0, time.FixedZone("", -5*3600))
	for since, want := range map[string]string{
		"1d": "2026-03-02", "14d": "2026-02-17", "2W": "2026-02-17", "24h": "2026-03-01", "2026-01-31": "2026-01-31",
		"0d": "", "-1d": "", "14": "", "2026-02-30": "",
	} {
		if got, err := firstDay(since, now); got != want || (err == nil) != (want != "") {
			t.Errorf("--since %s gives %q and %v, want %q", since, got, err, want)
		}
	}
}
