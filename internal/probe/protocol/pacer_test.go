package protocol

import (
	"slices"
	"testing"
)

func TestReadingsComeQuicklyAfterARiseAndThenSlowDown(t *testing.T) {
	var pacer Pacer
	var sent []int64
	for millis := int64(100); millis <= 12_000; millis += 100 {
		reading := Reading{Millis: millis, MemoryBytes: 100}
		if millis >= 6000 {
			reading.MemoryBytes = 200
		}
		if pacer.Due(reading) {
			pacer.Sent(reading)
			sent = append(sent, millis)
		}
	}
	// The pause doubles from 0.2 s, up to the heartbeat of 2 s.
	if want := []int64{100, 300, 700, 1500, 3100, 5100, 6000, 6200, 6600, 7400, 9000, 11_000}; !slices.Equal(sent, want) {
		t.Errorf("sent at %v, want %v", sent, want)
	}
}
