package cluster

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func checkRange(item corev1.LimitRangeItem, pod *corev1.Pod, total corev1.ResourceRequirements) error {
	switch item.Type {
	case corev1.LimitTypePod:
		return checkItem(item, total, "the pod")
	case corev1.LimitTypeContainer:
		for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			// The API server fills the gaps once more after a webhook: limits into requests, then defaults.
			resources := corev1.ResourceRequirements{
				Requests: merged(item.DefaultRequest, container.Resources.Limits, container.Resources.Requests),
				Limits:   merged(item.Default, container.Resources.Limits),
			}
			if err := checkItem(item, resources, "container "+container.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func merged(lists ...corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(all, list)
	}
	return all
}

var sizedResources = []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceCPU, corev1.ResourceEphemeralStorage}

func checkItem(item corev1.LimitRangeItem, resources corev1.ResourceRequirements, of string) error {
	for _, name := range sizedResources {
		request := resources.Requests[name]
		limit, limited := resources.Limits[name]
		below := func(least resource.Quantity) bool { return request.Cmp(least) < 0 || limited && limit.Cmp(least) < 0 }
		if least, ok := item.Min[name]; ok && below(least) {
			return fmt.Errorf("the %s of %s would be below %s", name, of, &least)
		}
		if most, ok := item.Max[name]; ok && (limit.Cmp(most) > 0 || request.Cmp(most) > 0) {
			return fmt.Errorf("the %s of %s would be above %s", name, of, &most)
		}
		if ratio, ok := item.MaxLimitRequestRatio[name]; ok && limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64() {
			return fmt.Errorf("the %s limit of %s would be over %s times its request", name, of, &ratio)
		}
		if limited && request.Cmp(limit) > 0 && item.Type == corev1.LimitTypeContainer {
			return fmt.Errorf("the %s request of %s would be above its default limit", name, of)
		}
	}
	return nil
}
