package estimator

import "snug.dev/snug/internal/estimator/templates"

// Characteristics returns the characteristics that the task has.
func (t *Task) Characteristics() templates.Template {
	return when(!IsDefaultJobName(t.Type), templates.ByType) | when(t.User != "", templates.ByUser) |
		when(t.Parameters != "", templates.ByParameters) | when(t.Site != "", templates.BySite) |
		when(t.Queue != "", templates.ByQueue) | when(t.Cores > 0, templates.ByCores)
}

// IsDefaultJobName recognises the names that batch systems give to unnamed jobs.
func IsDefaultJobName(name string) bool {
	switch name {
	case "", "STDIN", "stdin", "(null)", "sbatch", "wrap":
		return true
	}
	return false
}

// agreement returns the characteristics on which two tasks of one Profile, and so of one type, agree.
func agreement(a, b *Task) templates.Template {
	return templates.ByType | when(a.User == b.User, templates.ByUser) |
		when(a.Parameters == b.Parameters, templates.ByParameters) | when(a.Site == b.Site, templates.BySite) |
		when(a.Queue == b.Queue, templates.ByQueue) | when(a.Cores == b.Cores, templates.ByCores)
}

func when(holds bool, t templates.Template) templates.Template {
	if holds {
		return t
	}
	return 0
}
