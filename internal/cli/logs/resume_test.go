package logs

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAResumedLogLosesAndRepeatsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "a b\n", "2026-01-01T00:00:00Z x\n", strings.Repeat("y", maxLineBytes) + "\n"})).Draw(t, "lines")
		times := make([]time.Time, len(texts))
		now := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
		for i := range times {
			now = now.Add(rapid.SampledFrom([]time.Duration{0, 1, 700 * time.Millisecond}).Draw(t, "pause"))
			times[i] = now
		}
		var at position
		stream := func() string {
			var log strings.Builder
			for i, text := range texts {
				if !times[i].Before(at.time.Truncate(time.Second)) {
					log.WriteString(times[i].Format(time.RFC3339Nano) + " " + text)
				}
			}
			return log.String()
		}
		var got strings.Builder
		for drops := rapid.IntRange(0, 4).Draw(t, "drops"); drops >= 0; drops-- {
			log := stream()
			if drops > 0 {
				log = log[:rapid.IntRange(0, len(log)).Draw(t, "cut")]
			}
			if err := at.copy(&got, strings.NewReader(log)); err != nil {
				t.Fatal(err)
			}
		}
		if want := strings.Join(texts, ""); got.String() != want {
			t.Fatalf("got %d bytes %.200q, want %d", got.Len(), &got, len(want))
		}
	})
}
