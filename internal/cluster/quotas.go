package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// PodObjects counts every pod, where "pods" counts those that have not ended.
const PodObjects corev1.ResourceName = "count/pods"

// chargeOf returns what a pod would take from a quota. It is nil for a pod outside the quota's scope.
func chargeOf(quota *corev1.ResourceQuota, pod *corev1.Pod) corev1.ResourceList {
	if !inScope(quota, pod) {
		return nil
	}
	one, total := *resource.NewQuantity(1, resource.DecimalSI), totalOf(pod)
	charge := corev1.ResourceList{corev1.ResourcePods: one, PodObjects: one}
	for name, amount := range total.Requests {
		charge[name], charge["requests."+name] = amount, amount
	}
	for name, amount := range total.Limits {
		charge["limits."+name] = amount
	}
	return charge
}

// overrun names a charge that has grown, and is now more than the quota has left.
func overrun(quota *corev1.ResourceQuota, before, after corev1.ResourceList) corev1.ResourceName {
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		charge, used := after[name], quota.Status.Used[name].DeepCopy()
		used.Add(charge)
		if charge.Cmp(before[name]) > 0 && used.Cmp(quota.Spec.Hard[name]) > 0 {
			return name
		}
	}
	return ""
}

// unstated names an amount of memory or CPU that a quota counts, and that some container of a pod in its scope leaves out.
func unstated(quota *corev1.ResourceQuota, pod *corev1.Pod) corev1.ResourceName {
	if !inScope(quota, pod) || pod.Spec.Resources != nil {
		return ""
	}
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceCPU} {
			_, requested := container.Resources.Requests[name]
			_, limited := container.Resources.Limits[name]
			stated := map[corev1.ResourceName]bool{name: requested || limited, "requests." + name: requested || limited, "limits." + name: limited}
			for counted := range quota.Spec.Hard {
				if is, concerned := stated[counted]; concerned && !is {
					return counted
				}
			}
		}
	}
	return ""
}

func scopesOf(quota *corev1.ResourceQuota) (scopes []corev1.ScopedResourceSelectorRequirement) {
	for _, name := range quota.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if selector := quota.Spec.ScopeSelector; selector != nil {
		scopes = append(scopes, selector.MatchExpressions...)
	}
	return scopes
}

// inScope follows the API server's evaluator for pods, which is not published as a library.
func inScope(quota *corev1.ResourceQuota, pod *corev1.Pod) bool {
	return !slices.ContainsFunc(scopesOf(quota), func(scope corev1.ScopedResourceSelectorRequirement) bool { return !matches(scope, pod) })
}

func matches(scope corev1.ScopedResourceSelectorRequirement, pod *corev1.Pod) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return QOS(pod) == corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeNotBestEffort:
		return QOS(pod) != corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return looksAtOtherNamespaces(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}))
	case corev1.ResourceQuotaScopePriorityClass:
		class := pod.Spec.PriorityClassName
		if scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpNotIn {
			return slices.Contains(scope.Values, class) == (scope.Operator == corev1.ScopeSelectorOpIn)
		}
		return (class != "") == (scope.Operator == corev1.ScopeSelectorOpExists)
	}
	return false
}

func looksAtOtherNamespaces(affinity corev1.Affinity) bool {
	near, far := ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}), ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, far.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range slices.Concat(near.PreferredDuringSchedulingIgnoredDuringExecution, far.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	})
}
