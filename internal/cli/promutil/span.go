package promutil

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

const longestSpan = 400 * 24 * time.Hour

// span counts a period in since back from the end, and one in until back from now.
func span(since, until string, now time.Time) (from, to time.Time, err error) {
	if to = now; until != "" {
		if to, err = moment("--until", until, now); err != nil {
			return from, to, err
		}
	}
	if from, err = moment("--since", since, to); err != nil {
		return from, to, err
	}
	// A pod that is running now would seem to have vanished before a later end.
	if to.After(now) {
		to = now
	}
	if from, to = from.Truncate(time.Second), to.Truncate(time.Second); !from.Before(to) || to.Sub(from) > longestSpan {
		err = errors.New("--since must be before --until and before now, by no more than 400 days")
	}
	return from, to, err
}

func moment(flag, text string, end time.Time) (time.Time, error) {
	if period, err := model.ParseDuration(strings.ToLower(text)); err == nil {
		return end.Add(-time.Duration(period)), nil
	}
	for _, form := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(form, text); err == nil {
			return t, nil
		}
	}
	return end, fmt.Errorf("%s takes a period such as 36h or 2w, a date as YYYY-MM-DD, or a time such as 2026-03-02T15:04:00Z, not %.40q", flag, text)
}
