package learner

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/workflow/pods"
)

// meteredPods is more than run at once. Those that have ended drop out as others come.
const meteredPods = 50_000

// meter remembers what the metrics API shows of the pods that have no probe.
type meter struct {
	cache client.Reader
	// seen maps a pod's UID to its engines.Metered.
	seen *lru.Cache
}

func (m *meter) of(pod *corev1.Pod) engines.Metered {
	cached, _ := m.seen.Get(pod.UID)
	seen, _ := cached.(engines.Metered)
	return seen
}

func (m *meter) take(ctx context.Context, measured []metricsv1beta1.PodMetrics) {
	for i := range measured {
		var pod corev1.Pod
		// A figure from before the pod was made belongs to an earlier one of its name.
		at := measured[i].Timestamp.Time
		if m.cache.Get(ctx, client.ObjectKeyFromObject(&measured[i]), &pod) != nil || at.Before(pod.CreationTimestamp.Time) {
			continue
		}
		if note, err := pods.NoteOf(&pod); err == nil && note.Engine != nil && !note.Engine.Probed {
			if use, ok := shared.UseOf(&measured[i], note.Engine.Containers); ok {
				m.seen.Add(pod.UID, m.of(&pod).Add(at, use))
			}
		}
	}
}
