package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/packed"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/graph"
	"snug.dev/snug/internal/workflow/indexset"
)

func openTasks(g graph.Graph, statuses []v1alpha1.TaskStatus) ([]*task, error) {
	if len(statuses) != len(g) {
		return nil, fmt.Errorf("it has %d tasks and the spec has %d", len(statuses), len(g))
	}
	byName := make(map[string]*v1alpha1.TaskStatus, len(g))
	for i := range statuses {
		byName[statuses[i].Name] = &statuses[i]
	}
	tasks := make([]*task, len(g))
	for i, node := range g {
		t := &task{Task: node, status: byName[node.Name], items: map[int]*item{}, all: tasks}
		if t.status == nil {
			return nil, fmt.Errorf("task %s is missing", node.Name)
		}
		if err := t.load(); err != nil {
			return nil, fmt.Errorf("task %s: %w", node.Name, err)
		}
		tasks[i] = t
	}
	return tasks, nil
}

// load decodes the task's record. save is its inverse.
func (t *task) load() error {
	var errs [4]error
	t.succeeded, errs[0] = indexset.Parse(t.status.SucceededIndexes)
	t.loweredQuorum, errs[1] = indexset.Parse(t.status.LoweredQuorumIndexes)
	t.winners, errs[2] = packed.Decode(t.status.Winners)
	t.outputSizes, errs[3] = packed.Decode(t.status.OutputSizes)
	for _, record := range t.status.Retried {
		ended, err := indexset.Parse(record.Ended)
		if err != nil || record.Index < 0 {
			return cmp.Or(err, errors.New("an index is negative"))
		}
		it := t.item(int(record.Index))
		it.record, it.ended = record, ended
	}
	return errors.Join(errs[:]...)
}

func (t *task) save() {
	t.status.SucceededIndexes, t.status.LoweredQuorumIndexes = t.succeeded.String(), t.loweredQuorum.String()
	if t.tablesChanged {
		t.status.Winners, t.status.OutputSizes = t.winners.Encode(), t.outputSizes.Encode()
	}
	t.status.Retried = nil
	for _, it := range t.itemsInOrder() {
		it.record.Ended = it.ended.String()
		if it.hasHistory() && !t.succeeded.Has(it.index) {
			t.status.Retried = append(t.status.Retried, it.record)
		}
	}
}

func (t *task) itemsInOrder() []*item {
	return slices.SortedFunc(maps.Values(t.items), func(a, b *item) int { return cmp.Compare(a.index, b.index) })
}

// history reads the part of an item's record that the sizing policy keeps. setHistory is its inverse.
func (it *item) history() sizing.History {
	r := &it.record
	return sizing.History{
		TooSmall: sizing.Shortfall(r.TooSmall), MemoryRaises: r.Raises, DiskRaises: r.DiskRaises, DeadlineRaises: r.DeadlineRaises,
		Losses: r.Losses, NoLess: r.NoLess, AsDeclared: r.AsDeclared, SuspectMemoryBytes: r.SuspectMemoryBytes,
	}
}

func (it *item) setHistory(h sizing.History) {
	r := &it.record
	r.TooSmall, r.Raises, r.DiskRaises, r.DeadlineRaises = v1alpha1.Shortfall(h.TooSmall), h.MemoryRaises, h.DiskRaises, h.DeadlineRaises
	r.Losses, r.NoLess, r.AsDeclared, r.SuspectMemoryBytes = h.Losses, h.NoLess, h.AsDeclared, h.SuspectMemoryBytes
}
