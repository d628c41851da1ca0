// Package savings works out what snug has saved in a cluster, and lays that out as a page.
package savings

import (
	"cmp"

	"snug.dev/snug/api/v1alpha1"
)

// Report is the savings of a run, an application, a namespace or a cluster.
type Report struct {
	// Subject says in words what is covered.
	Subject string `json:"subject"`
	// Since is the first day that is covered, if earlier ones were left out.
	Since  string  `json:"since,omitempty"`
	Prices *Prices `json:"prices,omitempty"`
	Sums
	// MoneySaved is in the currency of Prices.
	MoneySaved      *float64      `json:"moneySaved,omitempty"`
	PotentialSaving Potential     `json:"potentialSaving"`
	Days            []Day         `json:"days,omitempty"`
	Applications    []Application `json:"applications"`
	// TaskTypes begin with those that reserved or used the most memory.
	TaskTypes []TaskType `json:"taskTypes"`
	Run       *Run       `json:"run,omitempty"`
	// Notes say where the figures are incomplete.
	Notes []string `json:"notes,omitempty"`

	spansNamespaces bool
}

// Prices turn savings into money.
type Prices struct {
	Currency    string  `json:"currency"`
	PerGiBHour  float64 `json:"perGiBHour"`
	PerCoreHour float64 `json:"perCoreHour"`
}

// Sums adds up attempts.
type Sums struct {
	Attempts       int64   `json:"attempts"`
	FailuresCaused int64   `json:"failuresCaused"`
	Memory         Account `json:"memoryMiBSeconds"`
	CPU            Account `json:"cpuMillicoreSeconds"`
}

// Account is size × time for one resource. Task types that declared none of
// it are kept apart, since there is nothing to compare their sizes with.
type Account struct {
	// Saved is what was declared less what was reserved. It is negative if snug reserved more.
	Saved        int64           `json:"saved"`
	Declaring    v1alpha1.Totals `json:"declaring"`
	NotDeclaring v1alpha1.Totals `json:"notDeclaring"`
}

// Day is the attempts that ended on one day in UTC.
type Day struct {
	Date string `json:"date"`
	Sums
}

// Application is the sums of one application's task types.
type Application struct {
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Mode      v1alpha1.Mode `json:"mode"`
	Sums
}

// TaskType is the sums of one task type.
type TaskType struct {
	Namespace   string `json:"namespace"`
	Application string `json:"application"`
	Name        string `json:"name"`
	Sums
	PotentialSaving Potential `json:"potentialSaving"`
	// NextStep says how to have snug's sizes applied, or the task type measured.
	NextStep string `json:"nextStep,omitempty"`
}

// Potential is what snug's sizes would have saved where they were not applied.
// It is negative if they are larger than what was reserved.
type Potential struct {
	Memory int64 `json:"memoryMiBSeconds"`
	CPU    int64 `json:"cpuMillicoreSeconds"`
}

func accountOf(totals v1alpha1.Totals, declares bool) Account {
	if !declares {
		return Account{NotDeclaring: totals}
	}
	return Account{Saved: totals.Declared - totals.Reserved, Declaring: totals}
}

// sumsOf files some of a task type's usage by whether the whole of it has anything declared.
// So an attempt that failed under a size of snug's, which declares nothing, counts against the saving.
func sumsOf(part v1alpha1.DailyUsage, whole v1alpha1.Usage) Sums {
	return Sums{
		Attempts: part.Attempts, FailuresCaused: part.FailuresCaused,
		Memory: accountOf(part.MemoryMiBSeconds, whole.MemoryMiBSeconds.Declared > 0),
		CPU:    accountOf(part.CPUMillicoreSeconds, whole.CPUMillicoreSeconds.Declared > 0),
	}
}

func (s *Sums) add(other Sums) {
	s.Attempts += other.Attempts
	s.FailuresCaused += other.FailuresCaused
	s.Memory.add(other.Memory)
	s.CPU.add(other.CPU)
}

func (a *Account) add(other Account) {
	*a = Account{a.Saved + other.Saved, plus(a.Declaring, other.Declaring, 1), plus(a.NotDeclaring, other.NotDeclaring, 1)}
}

// all covers every task type, whether it declared the resource or not.
func (a Account) all() v1alpha1.Totals { return plus(a.Declaring, a.NotDeclaring, 1) }

// comparable covers the task types that declared the resource or, if none did, the others.
func (a Account) comparable() v1alpha1.Totals { return cmp.Or(a.Declaring, a.NotDeclaring) }

// plus returns a + times × b.
func plus(a, b v1alpha1.Totals, times int64) v1alpha1.Totals {
	return v1alpha1.Totals{
		Declared: a.Declared + times*b.Declared, Recommended: a.Recommended + times*b.Recommended,
		Reserved: a.Reserved + times*b.Reserved, Used: a.Used + times*b.Used,
	}
}

func (p *Prices) of(mibSeconds, millicoreSeconds int64) float64 {
	return p.PerGiBHour*float64(mibSeconds)/gibHour + p.PerCoreHour*float64(millicoreSeconds)/coreHour
}
