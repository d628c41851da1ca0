package savings

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/report/chart"
	"snug.dev/snug/internal/report/page"
)

var (
	declaredKey    = chart.Key{Name: "declared", Ink: chart.Muted}
	reservedKey    = chart.Key{Name: "reserved", Ink: chart.Accent}
	recommendedKey = chart.Key{Name: "recommended", Ink: chart.Third}
	usedKey        = chart.Key{Name: "used", Ink: chart.Second}
)

func (r Report) overTime() page.Section {
	return page.Section{Heading: "Declared, reserved and used", Figures: []page.Figure{
		r.byDay("Memory", r.memoryUnit(), func(s Sums) Account { return s.Memory }),
		r.byDay("CPU", r.cpuUnit(), func(s Sums) Account { return s.CPU }),
		r.largestSavings(),
	}}
}

// byDay also gives a place to the days on which nothing ran.
func (r Report) byDay(resource string, u unit, account func(Sums) Account) page.Figure {
	whole, figure := account(r.Sums), page.Figure{Title: resource + " by day"}
	part := func(a Account) v1alpha1.Totals { return a.Declaring }
	if whole.Declaring == (v1alpha1.Totals{}) {
		part, figure.Caption = Account.all, []string{"No task declared any."}
	} else if whole.Undeclared != (v1alpha1.Totals{}) {
		figure.Caption = []string{"Task types that declared none are left out."}
	}
	byDate := map[string]v1alpha1.Totals{}
	for _, day := range r.Days {
		byDate[day.Date] = part(account(day.Sums))
	}
	var places []string
	series := []chart.Heights{{Key: declaredKey}, {Key: reservedKey}, {Key: recommendedKey}, {Key: usedKey}}
	last, _ := time.Parse(time.DateOnly, r.Days[len(r.Days)-1].Date)
	for back := chart.MaxColumns - 1; back >= 0; back-- {
		day := last.AddDate(0, 0, -back)
		if date := day.Format(time.DateOnly); date >= r.Days[0].Date {
			t := byDate[date]
			places = append(places, day.Format("Jan 2"))
			for i, amount := range []int64{t.Declared, t.Reserved, t.Recommended, t.Used} {
				series[i].Values = append(series[i].Values, float64(amount)/u.size)
			}
		}
	}
	if part(whole).Recommended == part(whole).Reserved {
		series = slices.Delete(series, 2, 3)
	}
	figure.Drawing = chart.Columns(places, chart.Axis{Label: u.name}, series...)
	return figure
}

func (r Report) largestSavings() page.Figure {
	u, saved := r.memoryUnit(), func(t TaskType) int64 { return t.Memory.Saved }
	var bars []chart.Bar
	for _, t := range r.ranked(saved, saved) {
		bars = append(bars, chart.Bar{Name: r.nameOf(t), Value: float64(saved(t)), Label: u.number(saved(t)), Ink: chart.Accent})
	}
	return page.Figure{Title: "Most memory saved, in " + u.name, Drawing: chart.Bars(bars)}
}

var phaseKeys = map[v1alpha1.Phase]chart.Key{
	v1alpha1.PhasePending:   {Name: "pending", Ink: chart.Muted},
	v1alpha1.PhaseRunning:   {Name: "running", Ink: chart.Third},
	v1alpha1.PhaseSucceeded: {Name: "succeeded", Ink: chart.Accent},
	v1alpha1.PhaseFailed:    {Name: "failed", Ink: chart.Alert},
}

func (run *Run) section() page.Section {
	var lanes []chart.Lane
	var legend []chart.Key
	positions := map[string]int{}
	for i, task := range run.Tasks {
		key := phaseKeys[task.Phase]
		lane := chart.Lane{Name: task.Name, Ink: key.Ink, Spans: task.spans()}
		if task.Total != nil && *task.Total != 1 {
			lane.Name += fmt.Sprintf(" ×%d", *task.Total)
		}
		for _, parent := range task.Parents {
			lane.Parents = append(lane.Parents, positions[parent])
		}
		if lanes, positions[task.Name] = append(lanes, lane), i; !slices.Contains(legend, key) {
			legend = append(legend, key)
		}
	}
	graph := page.Figure{Title: "Graph", Drawing: chart.Graph(lanes)}
	graph.Legend = legend
	section := page.Section{Heading: "The run", Badge: string(run.Phase), Figures: []page.Figure{
		run.memoryOverTime(), {Title: "Timeline", Drawing: chart.Timeline(lanes)}, graph,
	}}
	if len(lanes) > chart.MaxLanes {
		section.Summary = fmt.Sprintf("The timeline and the graph show the first %d of %d tasks.", chart.MaxLanes, len(lanes))
	}
	return section
}

// spans are the task's attempts or, if its pods are gone, the whole task.
func (t Task) spans() []chart.Span {
	if len(t.attempts) == 0 && t.Start != nil && t.Finish != nil {
		return []chart.Span{{Key: chart.Key{Name: "whole task", Ink: chart.Muted}, From: *t.Start, To: *t.Finish}}
	}
	spans := make([]chart.Span, len(t.attempts))
	for i, a := range t.attempts {
		spans[i] = chart.Span{Key: phaseKeys[v1alpha1.PhaseFailed], From: a.from, To: a.to}
		if a.succeeded {
			spans[i].Key = phaseKeys[v1alpha1.PhaseSucceeded]
		}
	}
	return spans
}

func (run *Run) memoryOverTime() page.Figure {
	var attempts []attempt
	for _, task := range run.Tasks {
		attempts = append(attempts, task.attempts...)
	}
	return page.Figure{Title: "Memory over time", Drawing: chart.XY(
		chart.Axis{Label: "time since the start", Unit: chart.Seconds, FromZero: true}, chart.Axis{Unit: chart.Bytes, FromZero: true},
		steps(declaredKey, attempts, func(a attempt) float64 { return a.declared }),
		steps(usedKey, attempts, func(a attempt) float64 { return a.used }),
		steps(reservedKey, attempts, func(a attempt) float64 { return a.reserved }),
	)}
}

// steps is the sum of an amount over the attempts that were running at each moment.
func steps(key chart.Key, attempts []attempt, amount func(attempt) float64) chart.Series {
	var changes []chart.Point
	for _, a := range attempts {
		if amount(a) > 0 {
			changes = append(changes, chart.Point{X: a.from, Y: amount(a)}, chart.Point{X: a.to, Y: -amount(a)})
		}
	}
	slices.SortFunc(changes, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	key.Line = true
	series := chart.Series{Key: key}
	var before, level float64
	for i, change := range changes {
		if level += change.Y; i == len(changes)-1 || changes[i+1].X > change.X {
			series.Points = append(series.Points, chart.Point{X: change.X, Y: before}, chart.Point{X: change.X, Y: level})
			before = level
		}
	}
	return series
}
