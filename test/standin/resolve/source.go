package resolve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
)

// Source looks up the values that a pod's variables and volumes refer to.
type Source struct {
	Client kubernetes.Interface
	Pod    *corev1.Pod
	// Allocatable stands in for a limit that is not set.
	Allocatable corev1.ResourceList
}

// ConfigMap returns a ConfigMap's data, which is empty if it is optional and missing.
func (s Source) ConfigMap(ctx context.Context, name string, optional *bool) (map[string][]byte, error) {
	found, err := s.Client.CoreV1().ConfigMaps(s.Pod.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	data := map[string][]byte{}
	maps.Copy(data, found.BinaryData)
	for key, value := range found.Data {
		data[key] = []byte(value)
	}
	return data, nil
}

// Secret returns a Secret's data, which is empty if it is optional and missing.
func (s Source) Secret(ctx context.Context, name string, optional *bool) (map[string][]byte, error) {
	found, err := s.Client.CoreV1().Secrets(s.Pod.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	return found.Data, nil
}

func unlessOptional(err error, optional *bool) error {
	if apierrors.IsNotFound(err) && ptr.Deref(optional, false) {
		return nil
	}
	return err
}

// Field returns one of the pod's fields, as the downward API shows it.
func (s Source) Field(path string) (string, error) {
	pod := s.Pod
	for name, entries := range map[string]map[string]string{"metadata.labels": pod.Labels, "metadata.annotations": pod.Annotations} {
		if path == name {
			return formatEntries(entries), nil
		}
		if key, ok := strings.CutPrefix(path, name+"['"); ok {
			return entries[strings.TrimSuffix(key, "']")], nil
		}
	}
	value, ok := map[string]string{
		"metadata.name":           pod.Name,
		"metadata.namespace":      pod.Namespace,
		"metadata.uid":            string(pod.UID),
		"spec.nodeName":           pod.Spec.NodeName,
		"spec.serviceAccountName": pod.Spec.ServiceAccountName,
		"status.hostIP":           pod.Status.HostIP,
		"status.hostIPs":          pod.Status.HostIP,
		"status.podIP":            pod.Status.PodIP,
		"status.podIPs":           pod.Status.PodIP,
	}[path]
	if !ok {
		return "", fmt.Errorf("unsupported fieldPath: %s", path)
	}
	return value, nil
}

func formatEntries(entries map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, key+"="+strconv.Quote(entries[key]))
	}
	return strings.Join(lines, "\n")
}

// Resource returns a request or limit, divided and rounded up. It is that of the
// container named self, unless the selector names another.
func (s Source) Resource(selector *corev1.ResourceFieldSelector, self string) (string, error) {
	name := cmp.Or(selector.ContainerName, self)
	container := Container(s.Pod, name)
	if container == nil {
		return "", fmt.Errorf("container %s not found", name)
	}
	kind, resource, _ := strings.Cut(selector.Resource, ".")
	amount := container.Resources.Requests[corev1.ResourceName(resource)]
	if kind == "limits" {
		if amount = container.Resources.Limits[corev1.ResourceName(resource)]; amount.IsZero() {
			amount = s.Allocatable[corev1.ResourceName(resource)]
		}
	}
	divisor := cmp.Or(selector.Divisor.MilliValue(), 1000)
	return strconv.FormatInt((amount.MilliValue()+divisor-1)/divisor, 10), nil
}

// Container finds an init container or a container by name, or returns nil.
func Container(pod *corev1.Pod, name string) *corev1.Container {
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		if i := slices.IndexFunc(list, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
			return &list[i]
		}
	}
	return nil
}
