package harness

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// metricsAPI has the API server hold PodMetrics at the address where metrics-server would serve them.
const metricsAPI = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pods.metrics.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, for tests"}}
spec:
  group: metrics.k8s.io
  names: {plural: pods, kind: PodMetrics, listKind: PodMetricsList}
  scope: Namespaced
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`

// Meter plays metrics-server: it says that a container had this working set at a time.
func (s *Space) Meter(pod *corev1.Pod, container string, at time.Time, memory string) {
	s.T.Helper()
	s.Must(client.IgnoreAlreadyExists(s.TryCreate(metricsAPI)))
	s.Eventually(func() error {
		measured := &metricsv1beta1.PodMetrics{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}}
		_, err := controllerutil.CreateOrUpdate(s.T.Context(), s.Client, measured, func() error {
			usage := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory), corev1.ResourceCPU: resource.MustParse("500m")}
			measured.Labels, measured.Timestamp = pod.Labels, metav1.NewTime(at)
			measured.Containers = []metricsv1beta1.ContainerMetrics{{Name: container, Usage: usage}}
			return nil
		})
		return err
	})
}
