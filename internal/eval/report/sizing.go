package report

import (
	"fmt"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/replay"
	"snug.dev/snug/internal/page"
	"snug.dev/snug/internal/page/chart"
)

func sizingFinding(result replay.Result) string {
	if s, ok := savingOf(result); ok {
		return s.method + " " + s.clause() + " " + s.price()
	}
	all := contests(result)
	if len(all) == 0 {
		return nothingScored
	}
	score := all[0].featured()
	return fmt.Sprintf("%s would have used %s of the %s that it reserved.",
		score.Method, percent(score.Sizing.Used/(score.Sizing.Used+score.Sizing.Wasted)), nouns[all[0].target])
}

// sizingFigures shows each method's waste, then use and rules for the heaviest task types.
func sizingFigures(result replay.Result) []page.Figure {
	all := contests(result)
	if len(all) == 0 {
		return nil
	}
	first := all[0]
	for _, c := range all {
		if c.target == estimator.Memory {
			first = c
		}
	}
	var figures []page.Figure
	for _, c := range all {
		figures = append(figures, wasteFigure(c))
	}
	for _, tasks := range heaviestTypes(first.featured().Predictions, maxFigures-len(all)) {
		figures = append(figures, grantFigure(first, tasks))
	}
	return figures
}

func grantFigure(c contest, tasks []replay.Prediction) page.Figure {
	plot := newUsagePlot(c.target, tasks)
	method := c.featured().Method
	plot.addDots("first grant by "+method, chart.Accent, func(p replay.Prediction) (float64, bool) {
		if !p.Scored {
			return 0, false
		}
		return p.Grants[0], true
	})
	plot.addDots("used", chart.Muted, func(p replay.Prediction) (float64, bool) { return p.Actual, !outgrew(p) })
	plot.addDots("outgrew its grant", chart.Alert, func(p replay.Prediction) (float64, bool) { return p.Actual, outgrew(p) })
	plot.addRules(method, chart.Accent, rulesOf(c.featured(), tasks[0].Record.Type))
	if tree, ok := c.find(string(estimator.RegressionTree)); ok && tree.Method != method {
		plot.addRules(tree.Method, chart.Second, rulesOf(tree, tasks[0].Record.Type))
	}
	return plot.figure()
}

func outgrew(p replay.Prediction) bool { return p.Scored && len(p.Grants) > 1 }

func rulesOf(score replay.Score, taskType string) []estimator.Rule {
	for _, rules := range score.Rules {
		if rules.Type == taskType {
			return rules.Rules
		}
	}
	return nil
}

func wasteFigure(c contest) page.Figure {
	size := "GB"
	if c.target == estimator.CPU {
		size = "core"
	}
	write := hourWriter(size, cost(c.ranked()[len(c.scores)-1]))
	figure := page.Figure{
		Title:   "Wasted " + nouns[c.target] + " by method",
		Caption: []string{"Reserved and not used, and the share of tasks that outgrew their first grant."},
	}
	figure.Drawing = c.bars(func(s replay.Score) string { return write(s.Sizing.Wasted) + " · " + percent(s.Sizing.FailureShare) })
	if declared, ok := c.find(replay.MethodDeclared); ok && declared.Tasks < c.featured().Tasks {
		figure.Caption = append(figure.Caption, fmt.Sprintf("declared covers only the %s tasks that declare a size.", count(declared.Tasks)))
	}
	return figure
}
