package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/replay"
	"snug.dev/snug/internal/savings/money"
)

const gibPerGB = 1e9 / (1 << 30)

// bill is what some tasks took, in money. A task takes the larger of its request and its use.
type bill struct {
	taken float64
	// baseline is what they would have taken as declared. It is set if compared.
	baseline float64
	compared bool
}

func (b bill) plus(other bill) bill {
	return bill{b.taken + other.taken, b.baseline + other.baseline, b.compared || other.compared}
}

func (b bill) saved() float64 { return b.baseline - b.taken }

// takenBy returns what a score's tasks took and used, in GB-hours or core-hours, under the operator's default limit.
func takenBy(score replay.Score) (taken, used float64) {
	switch {
	case score.Elastic != nil:
		return score.Elastic.Used + score.Elastic.Idle, score.Elastic.Used
	case score.Sizing != nil:
		t := cmp.Or(score.Sizing.WithHeadroom, &score.Sizing.AllTasks)
		return t.Reserved + t.AboveRequest, t.Used
	}
	return 0, 0
}

// billOf compares a score with that of the declared sizes, which may be empty. A task that declares nothing would have taken what it used.
func billOf(ours, declared replay.Score, target estimator.Target, prices *money.Prices) bill {
	price := prices.PerGiBHour * gibPerGB
	if target == estimator.CPU {
		price = prices.PerCoreHour
	}
	taken, used := takenBy(ours)
	baseline, covered := takenBy(declared)
	switch {
	case taken == 0:
		return bill{}
	case baseline == 0:
		return bill{price * taken, price * taken, false}
	}
	return bill{price * taken, price * (baseline + used - covered), true}
}

var pricedTargets = []estimator.Target{estimator.Memory, estimator.CPU}

func scoresOf(result replay.Result, method string, target estimator.Target) (ours, declared replay.Score) {
	ours, _ = result.Find(method, target)
	declared, _ = result.Find(replay.MethodDeclared, target)
	return ours, declared
}

// AddCosts gives a table of money to each result that reserves memory or CPU. Prices may be nil.
func AddCosts(results []replay.Result, prices *money.Prices) {
	for i, result := range results {
		if prices == nil || !reserves(result) {
			continue
		}
		table := replay.Table{Title: "Cost over all tasks, in " + prices.Currency, Columns: []string{"method", "memory", "saved on memory", "CPU", "saved on CPU"}}
		if result.Kind == replay.KindElastic {
			table.Columns = table.Columns[:3]
		}
		for _, method := range methodsOf(result) {
			row := []replay.Cell{replay.Text(method)}
			for _, target := range pricedTargets {
				ours, declared := scoresOf(result, method, target)
				b := billOf(ours, declared, target, prices)
				row = append(row, amountIf(b.taken > 0, b.taken), amountIf(b.taken > 0 && b.compared, b.saved()))
			}
			table.Add(row[:len(table.Columns)]...)
		}
		results[i].Tables = append(results[i].Tables, table)
	}
}

func reserves(result replay.Result) bool {
	return result.Kind == replay.KindSizing || result.Kind == replay.KindElastic
}

// MoneyWords go with the tables of AddCosts: what would have been saved, if that is known, and at what prices.
func MoneyWords(results []replay.Result, prices *money.Prices) []string {
	if prices == nil || !slices.ContainsFunc(results, reserves) {
		return nil
	}
	return slices.DeleteFunc([]string{costLead(results, prices), prices.Basis()}, func(words string) bool { return words == "" })
}

func methodsOf(result replay.Result) (methods []string) {
	for _, score := range result.Scores {
		if !slices.Contains(methods, score.Method) {
			methods = append(methods, score.Method)
		}
	}
	return methods
}

func amountIf(known bool, amount float64) replay.Cell {
	if !known {
		return replay.Absent()
	}
	return replay.Fixed(amount, 4)
}

// costLead says what snug would have saved in money on the declared sizes, and on which task types.
// It is empty if nothing was declared. Synthetic traces count only where no others do.
func costLead(results []replay.Result, prices *money.Prices) string {
	for _, synthetic := range []bool{false, true} {
		var total bill
		byType := map[string]float64{}
		for _, result := range results {
			if result.Kind == replay.KindSizing && result.Synthetic == synthetic {
				total = total.plus(billByType(result, prices, byType))
			}
		}
		if !total.compared {
			continue
		}
		who := "snug"
		if synthetic {
			who = "On synthetic traces, snug"
		}
		if total.saved() <= 0 {
			return fmt.Sprintf("%s would have saved no money: the tasks cost %s as declared, and %s with its sizes.", who, prices.Format(total.baseline), prices.Format(total.taken))
		}
		return fmt.Sprintf("%s would have saved %s of the %s that the tasks cost as declared.%s", who, prices.Format(total.saved()), prices.Format(total.baseline), leaders(byType))
	}
	return ""
}

func leaders(byType map[string]float64) string {
	var savers []money.Saver
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		savers = append(savers, money.Saver{Name: name, Amount: byType[name]})
	}
	few, clause := money.Leaders("the saving", savers)
	if few == nil {
		return ""
	}
	names := make([]string, len(few))
	for i, saver := range few {
		names[i] = saver.Name
	}
	return " " + clause + ": " + strings.Join(names, ", ") + "."
}

// billByType covers the resources that were declared. Where predictions were kept, it adds each task type's saving to byType.
func billByType(result replay.Result, prices *money.Prices, byType map[string]float64) (total bill) {
	for _, target := range pricedTargets {
		ours, declared := scoresOf(result, string(estimator.Auto), target)
		b := billOf(ours, declared, target, prices)
		if !b.compared {
			continue
		}
		total = total.plus(b)
		asDeclared := scoresByType(declared, target)
		for name, score := range scoresByType(ours, target) {
			byType[name] += billOf(score, asDeclared[name], target, prices).saved()
		}
	}
	return total
}

func scoresByType(score replay.Score, target estimator.Target) map[string]replay.Score {
	predictions, scores := map[string][]replay.Prediction{}, map[string]replay.Score{}
	for _, p := range score.Predictions {
		predictions[p.Record.Type] = append(predictions[p.Record.Type], p)
	}
	for name := range predictions {
		scores[name] = replay.ScoreGrants(score.Method, target, predictions[name], nil)
	}
	return scores
}
