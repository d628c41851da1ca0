package profiles

import "snug.dev/snug/api/v1alpha1"

// Saving is the one definition of what snug saves, in size × time of one resource. Every attempt counts,
// and takes the larger of its request and its use: memory that is used and not requested is not free.
type Saving struct {
	// Baseline is what the tasks would have taken as they were declared.
	Baseline int64 `json:"baseline"`
	// Saved is Baseline less what they took. It is negative if they took more.
	Saved int64 `json:"saved"`
	// CouldSave is what snug's sizes would have saved on top, where they were not applied.
	CouldSave int64 `json:"couldSave"`
	// AboveRequest is use that no request covered. It has been taken off Saved.
	AboveRequest int64 `json:"aboveRequest"`
}

// SavingOf works out the saving of some attempts.
func SavingOf(t v1alpha1.Totals) Saving {
	// Where the excess was not recorded attempt by attempt, the sums still show the least that it was.
	taken := func(requested, above int64) int64 { return max(requested+above, t.Used) }
	baseline, actual := taken(t.Declared, t.AboveDeclared), taken(t.Reserved, t.AboveReserved)
	return Saving{
		Baseline: baseline, Saved: baseline - actual,
		CouldSave: actual - taken(t.Recommended, t.AboveRecommended), AboveRequest: actual - t.Reserved,
	}
}

// Add adds other to s.
func (s *Saving) Add(other Saving) {
	*s = Saving{s.Baseline + other.Baseline, s.Saved + other.Saved, s.CouldSave + other.CouldSave, s.AboveRequest + other.AboveRequest}
}

// noteSaving sums up the task types' days, each on its own, as a report does.
func noteSaving(status *v1alpha1.EstimationRuleSetStatus, days []v1alpha1.DailyUsage) {
	var memory Saving
	var total v1alpha1.Usage
	for _, day := range days {
		memory.Add(SavingOf(day.MemoryMiBSeconds))
		total.Add(day.Usage)
	}
	status.SecondsLost, status.RunsLost = total.SecondsLost, total.RunsLost
	if total.MemoryMiBSeconds.Declared > 0 {
		share := func(part int64) v1alpha1.Percent { return v1alpha1.PercentOf(float64(part) / float64(memory.Baseline)) }
		status.MemorySaving, status.MemoryCouldSave, status.MemoryAboveRequest = share(memory.Saved), share(memory.CouldSave), share(memory.AboveRequest)
	}
}
