package harness

import (
	_ "embed"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

//go:embed metrics-api.yaml
var metricsAPI string

// Meter plays metrics-server: it says that a container had this working set at a time.
func (s *Space) Meter(pod *corev1.Pod, container string, at time.Time, memory string) {
	s.T.Helper()
	s.Must(client.IgnoreAlreadyExists(s.TryCreate(metricsAPI)))
	s.Eventually(func() error {
		measured := &metricsv1beta1.PodMetrics{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: pod.Name}}
		_, err := controllerutil.CreateOrUpdate(s.T.Context(), s.Client, measured, func() error {
			usage := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory), corev1.ResourceCPU: resource.MustParse("500m")}
			measured.Labels, measured.Timestamp = pod.Labels, metav1.NewTime(at)
			measured.Containers = []metricsv1beta1.ContainerMetrics{{Name: container, Usage: usage}}
			return nil
		})
		return err
	})
}
