package resize

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/pods"
)

const (
	// After a refusal, as by a quota, the next change waits for this long.
	refusalPause = 30 * time.Second
	// requestTimeout bounds the work for one reading.
	requestTimeout  = 30 * time.Second
	maxRefusalBytes = 500
)

var resizes = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "snug_resizes_total",
	Help: "Changes to running pods: asked for, granted by the node, or refused, and pods evicted to relieve a node.",
}, []string{"namespace", "result"})

// Session follows one pod.
type Session struct {
	follower *Follower
	leave    func()
	// attempt is the pod as it was last read. It is read again only around a change.
	attempt *pods.Attempt
	// resizer is nil if the pod is to keep its size.
	resizer *sizing.Resizer
	last    protocol.Reading
	// reason belongs to the change that the node has yet to make.
	reason      string
	stale       bool
	pausedUntil time.Time
	// unrecorded counts the changes that were asked for and never made.
	unrecorded int
}

// Close tells the other sessions on its node that this one has ended.
func (s *Session) Close() { s.leave() }

// Follow acts on one reading. After an error the session must be closed, and another may be opened.
func (s *Session) Follow(ctx context.Context, reading protocol.Reading) error {
	if reading.Millis <= s.last.Millis {
		return errors.New("time has not moved on")
	}
	if s.last = reading; s.resizer == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	// No container uses more than its limit, whatever it says.
	holding, use := s.attempt.Holding(), reading.MemoryBytes
	if most := sizing.Tighter(max(holding.Asked.Memory.Limit, holding.Granted.Memory.Limit), s.resizer.Node.Memory); most > 0 {
		use = min(use, most)
	}
	s.follower.nodes.note(s, use)
	holding.Resizes += s.unrecorded
	change, due := s.resizer.Next(sizing.Reading{Seconds: float64(reading.Millis) / 1000, CPUSeconds: float64(reading.CPUMillis) / 1000, MemoryBytes: use}, holding)
	switch paused := time.Now().Before(s.pausedUntil); {
	case due && (!paused || change.Grant.Memory.Limit > holding.Asked.Memory.Limit):
		return s.ask(ctx, change)
	case (paused || holding.Deferred) && use > holding.Granted.Memory.Request:
		return s.follower.relieve(ctx, s.attempt.Pod.Spec.NodeName, s.resizer.Node.Memory)
	}
	return nil
}

// catchUp reads the pod while a change is under way, and records what the node has granted.
func (s *Session) catchUp(ctx context.Context) error {
	if !s.stale {
		return nil
	}
	pod, err := s.follower.reread(ctx, s.attempt.Pod)
	if err != nil {
		return err
	}
	before, pod := s.attempt, slim(pod)
	s.attempt = pods.Read(pod, before.Note, before.Note.Container(), time.Now())
	// These have been read, and would be most of a session's memory.
	pod.Annotations, pod.Status.ContainerStatuses = nil, nil
	holding, history := s.attempt.Holding(), s.attempt.Resizes
	s.stale = holding.Asked != holding.Granted
	recorded := s.attempt.LastRecorded()
	granted := pods.Resized{Seconds: max(recorded.Seconds, s.last.Millis/1000), Memory: holding.Granted.Memory, CPU: holding.Granted.CPU, Reason: s.reason}
	if granted.Memory == recorded.Memory && granted.CPU == recorded.CPU || len(history.Granted) >= sizing.MaxResizes {
		return nil
	}
	resizes.WithLabelValues(pod.Namespace, "granted").Inc()
	s.unrecorded = max(0, s.unrecorded-1)
	return s.record(ctx, pods.Resizes{Granted: append(history.Granted, granted)})
}

func (s *Session) record(ctx context.Context, history pods.Resizes) error {
	pod := s.attempt.Pod
	changed := pod.DeepCopy()
	history.Annotate(&changed.ObjectMeta)
	s.attempt.Resizes = history
	return s.follower.Client.Patch(ctx, changed, forPod(pod), client.DisableReadYourWritesConsistency)
}

// forPod makes a patch that holds the pod's UID, and so cannot change a successor of the same name.
func forPod(pod *corev1.Pod) client.Patch {
	anonymous := pod.DeepCopy()
	anonymous.UID = ""
	return client.StrategicMergeFrom(anonymous)
}

func (s *Session) ask(ctx context.Context, change sizing.Resize) error {
	pod := s.attempt.Pod
	changed := pod.DeepCopy()
	container := pods.ContainerNamed(changed, s.attempt.Note.Container())
	container.Resources = cluster.Apply(change.Grant, container.Resources)
	err := s.follower.Client.SubResource("resize").Patch(ctx, changed, forPod(pod), client.DisableReadYourWritesConsistency)
	s.unrecorded++
	if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) && !apierrors.IsNotFound(err) {
		resizes.WithLabelValues(pod.Namespace, "asked").Inc()
		s.reason, s.stale = change.Reason, true
		return err
	}
	resizes.WithLabelValues(pod.Namespace, "refused").Inc()
	history := s.attempt.Resizes
	if s.pausedUntil = time.Now().Add(refusalPause); history.Refused != "" {
		return nil
	}
	history.Refused = fmt.Sprintf("%.*s", maxRefusalBytes, err)
	return s.record(ctx, history)
}
