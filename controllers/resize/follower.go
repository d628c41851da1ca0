package resize

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/cluster/live"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/pods"
)

// Follower resizes running pods, wherever their readings come from.
type Follower struct {
	// Client may read from a cache that lags. Live reads from the API server.
	Client   client.Client
	Live     client.Reader
	Recorder events.EventRecorder

	nodes nodes
}

// Open starts to follow a pod, of which it needs only the name and, if known, the UID. It calls replaced if another
// session is opened for that pod. The policy comes from the rule set, since a pod's author could have written its note.
func (f *Follower) Open(ctx context.Context, named *corev1.Pod, replaced func()) (*Session, error) {
	pod, err := f.reread(ctx, named)
	if err != nil {
		return nil, err
	}
	note, err := pods.NoteOf(pod)
	if err != nil {
		return nil, err
	}
	var own, covering v1alpha1.EstimationRuleSet
	var node corev1.Node
	get := func(namespace, name string, into client.Object) error {
		return client.IgnoreNotFound(f.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into))
	}
	constraints, err := live.Constraints(ctx, f.Client, pod.Namespace)
	if err = errors.Join(err, get(pod.Namespace, note.Application, &own), get("", pod.Spec.NodeName, &node)); err == nil && note.Engine != nil {
		err = get(pod.Namespace, note.Engine.RuleSet, &covering)
	}
	if err != nil {
		return nil, err
	}
	s := &Session{follower: f, attempt: pods.Read(slim(pod), note, note.Container(), time.Now()), stale: true}
	if policy := engines.ResizePolicy(pod, note, &own, &covering); policy != nil && pods.ContainerNamed(pod, note.Container()) != nil {
		allocatable := cluster.GrantOf(corev1.ResourceRequirements{Requests: node.Status.Allocatable}, 0).Room()
		s.resizer = &sizing.Resizer{Terms: *note.Resize, Policy: policy, Limits: constraints.Limits(), Node: allocatable}
		s.resizer.GrowLimit = s.resizer.GrowLimit && !pods.LimitSizesAVolume(pod, note.Container())
	}
	s.leave = f.nodes.join(pod, replaced)
	return s, nil
}

func (f *Follower) reread(ctx context.Context, known *corev1.Pod) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if err := f.Live.Get(ctx, client.ObjectKeyFromObject(known), pod); err != nil {
		return nil, err
	}
	if known.UID != "" && pod.UID != known.UID {
		return nil, errors.New("another pod has taken the name")
	}
	return pod, nil
}

// slim keeps only what a session needs, since there may be thousands.
func slim(pod *corev1.Pod) *corev1.Pod {
	kept := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, ResourceVersion: pod.ResourceVersion,
			OwnerReferences: pod.OwnerReferences, DeletionTimestamp: pod.DeletionTimestamp,
			Annotations: map[string]string{
				v1alpha1.AnnotationSizing: pod.Annotations[v1alpha1.AnnotationSizing], v1alpha1.AnnotationResizes: pod.Annotations[v1alpha1.AnnotationResizes],
			},
		},
		Spec:   corev1.PodSpec{NodeName: pod.Spec.NodeName, Containers: pods.NamesAndSizes(pod.Spec.Containers)},
		Status: corev1.PodStatus{Phase: pod.Status.Phase, Conditions: []corev1.PodCondition{(&pods.Attempt{Pod: pod}).Condition(corev1.PodResizePending)}},
	}
	for _, c := range pod.Status.ContainerStatuses {
		kept.Status.ContainerStatuses = append(kept.Status.ContainerStatuses, corev1.ContainerStatus{Name: c.Name, State: c.State, Resources: c.Resources})
	}
	return kept
}
