package plan

import (
	"cmp"
	"math/bits"
	"slices"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/pods"
)

// Logs are kept for about this many pods of a Workflow, and for at most this many items of a task.
const (
	keptPods         = 1000
	keptItemsPerTask = 200
)

// Settle records the attempts that have ended, and returns what they teach. It returns a pod's
// sample in every pass until the pod is untracked, so the caller must count each UID only once.
// It needs the profiles for the delays that lower a quorum.
func (r *Run) Settle(learned profiles.Application) []pods.Sample {
	r.learn(learned)
	if len(r.tasks) == 0 {
		return nil
	}
	r.retry()
	failing := r.failing()
	for _, t := range r.tasks {
		for _, it := range t.itemsInOrder() {
			r.settle(it, failing)
		}
		t.checkDone()
	}
	if r.failing() {
		r.stopEverything()
	}
	return r.samples
}

func (r *Run) settle(it *item, failing bool) {
	slices.SortFunc(it.attempts, func(a, b *attempt) int {
		return cmp.Or(a.Finished.Compare(b.Finished), cmp.Compare(a.number, b.number))
	})
	var open, failed []*attempt
	for _, a := range it.attempts {
		it.task.checkReport(a)
		if !a.ReasonDue.IsZero() {
			r.due(a.ReasonDue)
		}
		switch {
		case it.task.succeeded.Has(it.index) || it.ended.Has(a.number):
			r.retire(it, a)
		case it.record.Failed:
			// The cache lacked this pod when the item failed. Another round must not reuse its number.
			r.end(it, a)
		case a.Withdrawn():
			it.leaving = true
			r.retire(it, a)
		case a.failed():
			failed = append(failed, a)
			open = append(open, a)
		default:
			open = append(open, a)
		}
	}
	it.attempts = open
	if winner := r.elect(it); winner != nil {
		r.accept(it, winner)
		return
	}
	for _, a := range failed {
		r.noteFailure(it, a)
		if a.Outcome == v1alpha1.OutcomeLost && !pods.Terminal(a.Pod) {
			r.next.Confirm = append(r.next.Confirm, a.Pod)
		}
	}
	if len(failed) == 0 && it.deadlocked() {
		failed = it.rejectVotes()
		r.needsPruning()
	}
	if len(failed) > 0 && !failing && !it.mayYetSucceed() {
		r.afterFailure(it, failed[len(failed)-1])
	}
	r.end(it, failed...)
}

// checkReport turns a success into a failure if the report lacks what the graph needs.
func (t *task) checkReport(a *attempt) {
	var lacks string
	switch {
	case a.Outcome != v1alpha1.OutcomeSucceeded:
		return
	case a.Report.OutputBytes == nil:
		lacks = "the size of its output"
	case t.ListsEntries() && a.Report.Entries == nil:
		lacks = "the entries of its output"
	case t.quorum() > 1 && a.Report.Digest == "":
		lacks = "a digest of its output"
	default:
		return
	}
	a.Outcome = v1alpha1.OutcomeBadReport
	a.Message = "the probe's report lacks " + lacks + "; make sure that nothing else writes to " + protocol.ReportFile
}

// accept makes one attempt's output the item's, and lets go of all its attempts.
func (r *Run) accept(it *item, winner *attempt) {
	t, report := it.task, winner.Report
	t.succeeded.Add(it.index)
	t.winners[it.index], t.tablesChanged = int64(winner.number), true
	t.rememberOutput(it.index, *report.OutputBytes)
	t.forgetReadOutputs(it.index)
	if t.ListsEntries() {
		t.status.Entries = &v1alpha1.Entries{Count: int32(report.Entries.Count), Sizes: report.Entries.Sizes}
	}
	sums := &t.status.Sums
	if input := winner.InputBytes(); input != nil {
		sums.InputBytes = addBytes(sums.InputBytes, *input)
	}
	sums.OutputBytes = addBytes(sums.OutputBytes, *report.OutputBytes)
	sums.MemoryBytes = addBytes(sums.MemoryBytes, winner.PeakMemory())
	sums.RuntimeMilliseconds += report.RuntimeMillis

	r.noteRace(it, winner)
	if len(it.attempts) > 1 || it.ended.Len() > 0 && (t.Template.Replicas > 1 || it.record.SecondInstance > 0) {
		r.needsPruning()
	}
	it.record.NotBefore = nil
	r.end(it, it.attempts...)
}

// end accounts for attempts that no longer count, whether or not their pods have stopped.
func (r *Run) end(it *item, attempts ...*attempt) {
	for _, a := range attempts {
		it.ended.Add(a.number)
		r.status.Usage.Add(a.Usage(r.seen.Now))
		r.retire(it, a)
	}
	it.attempts = slices.DeleteFunc(slices.Clone(it.attempts), func(a *attempt) bool { return it.ended.Has(a.number) })
}

// retire stops a pod that is of no more use, and once it has ended, samples and untracks it.
func (r *Run) retire(it *item, a *attempt) {
	if !a.Ended() {
		r.stop(a)
		return
	}
	if sample, ok := a.Sample(); ok {
		if a.validation != nil {
			sample.Measures[estimator.Validation] = estimator.Exactly(a.validation.Seconds())
		}
		r.samples = append(r.samples, sample)
	}
	r.next.Untrack = append(r.next.Untrack, Untrack{Pod: a.Pod, Keep: r.keepsLog(it, a)})
}

// keepsLog reports whether an attempt's pod stays once it has been recorded.
func (r *Run) keepsLog(it *item, a *attempt) bool {
	switch {
	case !pods.Terminal(a.Pod) && !pods.WindingDown(a.Pod):
		// It has had a sidecar injected, which would hold its node for ever.
		return false
	case slices.ContainsFunc(r.status.Failures, func(f v1alpha1.Failure) bool { return f.Pod == a.Pod.Name }):
		return true
	}
	return !r.seen.Limits.CountsFinishedPods && it.index < min(keptItemsPerTask, max(1, keptPods/len(r.tasks)))
}

func (r *Run) stop(a *attempt) {
	if a.Deleted() {
		r.due(a.Pod.DeletionTimestamp.Add(pods.LostAfter))
	} else if !a.stopped {
		r.next.Stop = append(r.next.Stop, a.Pod)
	}
	a.stopped = true
}

// stopEverything still lets a task that has just succeeded be recorded, since its pod is only deleted.
func (r *Run) stopEverything() {
	r.eachItem(func(it *item) {
		it.record.NotBefore = nil
		r.end(it, it.votes()...)
		for _, a := range it.attempts {
			r.stop(a)
		}
	})
}

func (r *Run) needsPruning() {
	if r.status.Workspace != nil {
		r.status.Workspace.NeedsPruning = true
	}
}

// rememberOutput keeps an item's output size for the tasks that follow item by item.
// If many are waiting to be read, sizes are rounded up by 3% at most, so that they pack well.
func (t *task) rememberOutput(index int, bytes int64) {
	const keptExactly, significantBits = 1000, 6
	if !t.FannedOut() || len(t.Followers) == 0 {
		return
	}
	if shift := bits.Len64(uint64(bytes)) - significantBits; len(t.outputSizes) > keptExactly && shift > 0 {
		bytes = ((bytes-1)>>shift + 1) << shift
	}
	t.outputSizes[index] = bytes
}

// forgetReadOutputs drops the sizes that an item has read, unless another task still has to.
func (t *task) forgetReadOutputs(index int) {
	if !t.ItemByItem() {
		return
	}
	source := t.of(t.Source)
	first, count := t.Counterpart(t.Source, index)
	for i := first; i < first+count; i++ {
		unread := false
		for _, follower := range source.Followers {
			unread = unread || !t.of(follower).succeeded.HasAll(source.Counterpart(follower, i))
		}
		if !unread {
			delete(source.outputSizes, i)
			source.tablesChanged = true
		}
	}
}

// addBytes cannot overflow, whatever is reported.
func addBytes(a, b int64) int64 { return sizing.Whole(float64(a) + float64(b)) }
