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
	Server   *Server
	sessions map[client.ObjectKey]*meteredSession
}

type meteredSession struct {
	*session
	leave func()
}

// Take is for a shared.Meter. A session lasts for as long as its pod is listed and nothing goes wrong.
func (m *Metered) Take(ctx context.Context, measured []metricsv1beta1.PodMetrics) {
	next := make(map[client.ObjectKey]*meteredSession, len(measured))
	for i := range measured {
		key := client.ObjectKeyFromObject(&measured[i])
		next[key] = cmp.Or(m.sessions[key], &meteredSession{})
	}
	for key, s := range m.sessions {
		if next[key] == nil {
			s.close()
		}
	}
	m.sessions = next
	err := shared.ForEach(measured, func(pod metricsv1beta1.PodMetrics) error {
		s := next[client.ObjectKeyFromObject(&pod)]
		err := s.take(ctx, m.Server, &pod)
		if err != nil {
			s.close()
		}
		return err
	})
	if err != nil {
		log.FromContext(ctx).V(1).Info("A pod with no probe is not resized this time", "why", err.Error())
	}
}

func (s *meteredSession) take(ctx context.Context, server *Server, measured *metricsv1beta1.PodMetrics) error {
	if s.session == nil {
		pod, err := server.reread(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: measured.Namespace, Name: measured.Name}})
		if err != nil {
			return err
		}
		opened, err := server.open(ctx, pod)
		if err != nil || opened.attempt.Started.IsZero() {
			return err
		}
		s.session, s.leave = opened, server.nodes.join(opened, func() {})
	}
	use, ok := shared.UseOf(measured, []string{s.attempt.Note.Container()})
	millis := measured.Timestamp.Sub(s.attempt.Started).Milliseconds()
	if !ok || millis <= s.last.Millis {
		return nil
	}
	return s.follow(ctx, protocol.Reading{Millis: millis, CPUMillis: s.last.CPUMillis + use.CPU*(millis-s.last.Millis)/1000, MemoryBytes: use.Memory})
}

func (s *meteredSession) close() {
	if s.session != nil {
		s.leave()
	}
	s.session = nil
}
