package resize

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/probe/protocol"
)

// Metered follows the pods that have no probe, by what the metrics API shows of them.
type Metered struct {
	Follower *Follower
	pods     map[client.ObjectKey]*meteredPod
}

// meteredPod has no session until one could be opened.
type meteredPod struct{ session *Session }

// Take is for a shared.Meter. A session lasts for as long as its pod is listed and nothing goes wrong.
func (m *Metered) Take(ctx context.Context, measured []metricsv1beta1.PodMetrics) {
	next := make(map[client.ObjectKey]*meteredPod, len(measured))
	for i := range measured {
		key := client.ObjectKeyFromObject(&measured[i])
		next[key] = cmp.Or(m.pods[key], &meteredPod{})
	}
	for key, p := range m.pods {
		if next[key] == nil {
			p.close()
		}
	}
	m.pods = next
	err := shared.ForEach(measured, func(pod metricsv1beta1.PodMetrics) error {
		p := next[client.ObjectKeyFromObject(&pod)]
		err := p.take(ctx, m.Follower, &pod)
		if err != nil {
			p.close()
		}
		return err
	})
	if err != nil {
		log.FromContext(ctx).V(1).Info("A pod with no probe is not resized this time", "why", err.Error())
	}
}

func (p *meteredPod) take(ctx context.Context, follower *Follower, measured *metricsv1beta1.PodMetrics) (err error) {
	if p.session == nil {
		named := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: measured.Namespace, Name: measured.Name}}
		if p.session, err = follower.Open(ctx, named, func() {}); err != nil {
			return err
		}
	}
	s := p.session
	if s.attempt.Started.IsZero() {
		p.close()
		return nil
	}
	use, ok := shared.UseOf(measured, []string{s.attempt.Note.Container()})
	millis := measured.Timestamp.Sub(s.attempt.Started).Milliseconds()
	if !ok || millis <= s.last.Millis {
		return nil
	}
	return s.Follow(ctx, protocol.Reading{Millis: millis, CPUMillis: s.last.CPUMillis + use.CPU*(millis-s.last.Millis)/1000, MemoryBytes: use.Memory})
}

func (p *meteredPod) close() {
	if p.session != nil {
		p.session.Close()
	}
	p.session = nil
}
