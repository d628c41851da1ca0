package shared

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/sizing"
)

// MeterPeriod is how often metrics-server looks at pods by default.
const MeterPeriod = 15 * time.Second

// Meter is a Runnable that polls the metrics API, for pods that have no probe.
type Meter struct {
	Live client.Reader
	// Label picks the pods, and Period defaults to MeterPeriod.
	Label  string
	Period time.Duration
	// Take is given each poll's answer. On a cluster that does not serve the API, it is never called.
	Take func(context.Context, []metricsv1beta1.PodMetrics)
}

// +kubebuilder:rbac:groups=metrics.k8s.io,resources=pods,verbs=list

// Start polls until ctx ends.
func (m Meter) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, passTimeout)
		defer cancel()
		var list metricsv1beta1.PodMetricsList
		if err := m.Live.List(ctx, &list, client.HasLabels{m.Label}); err != nil {
			log.FromContext(ctx).V(1).Info("Pods with no probe go unmeasured", "why", err.Error())
			return
		}
		m.Take(ctx, list.Items)
	}, cmp.Or(m.Period, MeterPeriod))
	return nil
}

// UseOf adds up the working set, in bytes, and the millicores of some containers. It reports false if none of them was measured.
func UseOf(pod *metricsv1beta1.PodMetrics, containers []string) (use sizing.Room, measured bool) {
	for _, container := range pod.Containers {
		if slices.Contains(containers, container.Name) {
			own := cluster.GrantOf(corev1.ResourceRequirements{Requests: container.Usage}, 0).Room()
			use.Memory, use.CPU, measured = use.Memory+own.Memory, use.CPU+own.CPU, true
		}
	}
	return use, measured
}
