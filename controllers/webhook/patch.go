package webhook

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// patch is a JSON patch. It is written field by field, and is thus the list of all that the
// webhook can change. Comparing whole objects would drop the fields of a newer API server.
type patch []operation

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// add sets a field, whether or not it exists.
func (p *patch) add(path string, value any) { *p = append(*p, operation{"add", path, value}) }

func (p *patch) metadata(path string, from, to *metav1.ObjectMeta) {
	if !maps.Equal(from.Labels, to.Labels) {
		p.add(path+"/metadata/labels", to.Labels)
	}
	if !maps.Equal(from.Annotations, to.Annotations) {
		p.add(path+"/metadata/annotations", to.Annotations)
	}
}

func (p *patch) spec(path string, from, to *corev1.PodSpec) {
	path += "/spec"
	if !ptr.Equal(from.ActiveDeadlineSeconds, to.ActiveDeadlineSeconds) {
		p.add(path+"/activeDeadlineSeconds", to.ActiveDeadlineSeconds)
	}
	extend(p, path+"/volumes", from.Volumes, to.Volumes)
	extend(p, path+"/initContainers", from.InitContainers, to.InitContainers)
	for i := range from.Containers {
		p.container(path+"/containers/"+strconv.Itoa(i), &from.Containers[i], &to.Containers[i])
	}
}

func (p *patch) container(path string, from, to *corev1.Container) {
	same := func(a, b corev1.ResourceList) bool { return maps.EqualFunc(a, b, resource.Quantity.Equal) }
	if !same(from.Resources.Requests, to.Resources.Requests) || !same(from.Resources.Limits, to.Resources.Limits) {
		p.add(path+"/resources", to.Resources)
	}
	if !slices.Equal(from.Command, to.Command) {
		p.add(path+"/command", to.Command)
	}
	if !slices.Equal(from.Args, to.Args) {
		p.add(path+"/args", to.Args)
	}
	extend(p, path+"/volumeMounts", from.VolumeMounts, to.VolumeMounts)
}

// extend appends the items that to has past the end of from.
func extend[T any](p *patch, path string, from, to []T) {
	if len(from) == 0 && len(to) > 0 {
		p.add(path, to)
		return
	}
	for _, item := range to[len(from):] {
		p.add(path+"/-", item)
	}
}
