package engines

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"
)

// checkLimits foresees whether the namespace would reject the changed pod for what snug did to it.
// The Sizer keeps one container in range, but knows neither the rest of the pod nor the steps.
func (n *Namespace) checkLimits(written, changed *corev1.Pod) error {
	if len(n.ranges) == 0 && len(n.quotas) == 0 {
		return nil
	}
	before, after := totalOf(written), totalOf(changed)
	for _, limitRange := range n.ranges {
		for _, item := range limitRange.Spec.Limits {
			if err := checkRange(item, changed, after); err != nil {
				return fmt.Errorf("LimitRange %s would reject snug's size: %w", limitRange.Name, err)
			}
		}
	}
	for i := range n.quotas {
		if name := overrun(&n.quotas[i], before, after); name != "" {
			return fmt.Errorf("ResourceQuota %s has too little %s left for snug's size", n.quotas[i].Name, name)
		}
	}
	return nil
}

func totalOf(pod *corev1.Pod) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: podresource.PodRequests(pod, podresource.PodResourcesOptions{}),
		Limits:   podresource.PodLimits(pod, podresource.PodResourcesOptions{}),
	}
}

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

// overrun names what the pod would take more of than it was written to, and than the quota has left.
func overrun(quota *corev1.ResourceQuota, before, after corev1.ResourceRequirements) corev1.ResourceName {
	for _, name := range sizedResources {
		for _, charge := range []struct {
			key           corev1.ResourceName
			before, after resource.Quantity
		}{
			{name, before.Requests[name], after.Requests[name]},
			{"requests." + name, before.Requests[name], after.Requests[name]},
			{"limits." + name, before.Limits[name], after.Limits[name]},
		} {
			used := quota.Status.Used[charge.key].DeepCopy()
			used.Add(charge.after)
			if hard, ok := quota.Spec.Hard[charge.key]; ok && charge.after.Cmp(charge.before) > 0 && used.Cmp(hard) > 0 {
				return charge.key
			}
		}
	}
	return ""
}
