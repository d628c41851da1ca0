package replay

// maxFolds keeps the cost linear in the number of runs.
const maxFolds = 32

// folds deals the runs, or for the paper's protocol the datasets, into groups to leave out.
func (a *Application) folds(byDataset bool) [][]int {
	var groups [][]int
	if byDataset {
		groups = a.datasets()
	}
	if len(groups) < 2 {
		groups = make([][]int, len(a.runs))
		for i := range groups {
			groups[i] = []int{i}
		}
	}
	folds := make([][]int, min(len(groups), maxFolds))
	for i, group := range groups {
		folds[i%maxFolds] = append(folds[i%maxFolds], group...)
	}
	return folds
}

// datasets groups the runs whose first tasks are as many and read as many bytes, since
// traces do not name their dataset. A run with no input sizes stands alone.
func (a *Application) datasets() [][]int {
	type dataset struct {
		tasks int
		bytes float64
	}
	var groups [][]int
	positions := map[dataset]int{}
	for i, run := range a.runs {
		var key dataset
		for _, task := range run {
			if r := a.Records[task]; len(r.Parents) == 0 && r.InputKnown {
				key = dataset{key.tasks + 1, key.bytes + r.InputBytes + r.SharedBytes}
			}
		}
		if _, seen := positions[key]; !seen || key.tasks == 0 {
			positions[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], i)
	}
	return groups
}
