package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"snug.dev/snug/internal/sizing"
)

// maxLoweredShown bounds the list of items that were accepted by a lowered quorum.
const maxLoweredShown = 100

// A task with no replicas is the case of a quorum of one, so the first result wins.

func (t *task) replicas() int { return max(1, int(t.Template.Replicas)) }

func (t *task) quorum() int { return cmp.Or(int(t.Template.Quorum), t.replicas()/2+1) }

// maxVotes is where more instances stop being issued.
func (t *task) maxVotes() int { return 2*t.replicas() + 1 }

// votes returns the attempts that have succeeded, in the order in which they finished.
func (it *item) votes() []*attempt {
	return slices.DeleteFunc(slices.Clone(it.attempts), func(a *attempt) bool { return a.Outcome != sizing.Succeeded })
}

// agreeing returns the votes for the first output to have quorum of them, or else for the leading one.
func agreeing(votes []*attempt, quorum int) []*attempt {
	var leading []*attempt
	byDigest := map[string][]*attempt{}
	for _, vote := range votes {
		digest := vote.Report.Digest
		byDigest[digest] = append(byDigest[digest], vote)
		if len(byDigest[digest]) > len(leading) && len(leading) < quorum {
			leading = byDigest[digest]
		}
	}
	return leading
}

// missingVotes is how many more instances must agree, at best, for the full quorum.
func (it *item) missingVotes() int {
	quorum := it.task.quorum()
	return quorum - len(agreeing(it.votes(), quorum))
}

// mayYetSucceed reports whether the instances that are left can reach the quorum.
func (it *item) mayYetSucceed() bool { return len(it.live()) >= it.missingVotes() }

// wantedInstances is how many instances should be under way.
func (it *item) wantedInstances() int {
	votes := len(it.votes())
	unissued := it.task.replicas() - it.ended.Len() - votes
	return min(max(unissued, it.missingVotes()), it.task.maxVotes()-votes)
}

// deadlocked reports whether no output can reach the quorum any more.
func (it *item) deadlocked() bool {
	votes := len(it.votes())
	return votes > 0 && len(it.live()) == 0 && votes+it.missingVotes() > it.task.maxVotes()
}

// rejectVotes turns all the votes into failures.
func (it *item) rejectVotes() []*attempt {
	votes := it.votes()
	message := fmt.Sprintf("no %d of %d instances left the same output: make the task's output repeatable, or lower its quorum",
		it.task.quorum(), len(votes))
	for _, vote := range votes {
		vote.Outcome, vote.Message = sizing.NoQuorum, message
	}
	return votes
}

// elect returns the attempt whose output is accepted, if there is one yet.
func (s *settler) elect(it *item) *attempt {
	votes := it.votes()
	if len(votes) == 0 {
		return nil
	}
	t, counts := it.task, &s.status.Interventions
	quorum, late := s.presentQuorum(it)
	elected := agreeing(votes, t.quorum())
	// A lowered quorum must still be a majority of the votes cast.
	if len(elected) < t.quorum() && (len(elected) < quorum || 2*len(elected) <= len(votes)) {
		return nil
	}
	winner := elected[0]
	if t.replicas() == 1 {
		return winner
	}
	event := Event{Warning: true, Pod: winner.Pod.Name, Message: fmt.Sprintf("%s: accepted with %d of %d votes", it, len(elected), len(votes))}
	if len(elected) < t.quorum() {
		if t.loweredQuorum.Len() < maxLoweredShown {
			t.loweredQuorum.Add(it.index)
		}
		s.count(&counts.LoweredQuorums, event.saying("QuorumLowered", fmt.Sprintf("the quorum was lowered from %d, as %s", t.quorum(), late)))
	} else {
		timeValidation(votes, elected[len(elected)-1])
	}
	if i := slices.IndexFunc(votes, func(a *attempt) bool { return a.Report.Digest != winner.Report.Digest }); i >= 0 {
		s.count(&counts.Disagreements, event.saying("Outvoted", fmt.Sprintf("pod %s on node %s left another output", votes[i].Pod.Name, votes[i].Pod.Spec.NodeName)))
	}
	return winner
}

// presentQuorum leaves out the instances that have not started within the
// distribution bound, as far as minQuorum allows. It also says why.
func (s *settler) presentQuorum(it *item) (int, string) {
	t := it.task
	if t.Template.MinQuorum == 0 {
		return t.quorum(), ""
	}
	var bound time.Duration
	late := 0
	for _, a := range it.live() {
		if !a.Started.IsZero() || a.Note.Released.IsZero() {
			continue
		}
		// Times are stored in whole seconds, so one is added for the rounding.
		if bound = t.sizer.StartBound(a.Note.Task()); s.due(a.Note.Released.Add(bound + time.Second)) {
			late++
		}
	}
	if late == 0 {
		return t.quorum(), ""
	}
	present := len(it.votes()) + len(it.live()) - late
	return max(int(t.Template.MinQuorum), min(present, t.quorum())), fmt.Sprintf("%d did not start within %s", late, bound)
}

// timeValidation measures each vote's wait for the one that completed the quorum. It starts no
// earlier than that one's release, which leaves out time spent suspended or with the operator down.
func timeValidation(votes []*attempt, last *attempt) {
	for _, vote := range votes {
		from := slices.MaxFunc([]time.Time{vote.Finished, last.Note.Released.Time}, time.Time.Compare)
		vote.validation = new(max(0, last.Finished.Sub(from)))
	}
}
