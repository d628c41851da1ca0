package cluster

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
)

// The webhook's requests share the cache's rule sets, so a write to one would be a data race.
func TestDescribingARuleLeavesItUntouched(t *testing.T) {
	mebibytes := func(n int64) *resource.Quantity { return resource.NewQuantity(n*sizing.MiB, resource.BinarySI) }
	rule := &v1alpha1.PinnedRule{
		Resource: v1alpha1.ResourceMemory, InputAbove: mebibytes(1), InputUpTo: mebibytes(8),
		Base: mebibytes(64), PerInputByte: resource.NewQuantity(3, resource.DecimalSI),
	}
	before := rule.DeepCopy()
	if got, want := DescribePinned(rule), "1Mi < input ≤ 8Mi: memory = 64Mi + 3 × input"; got != want {
		t.Errorf("DescribePinned = %q, want %q", got, want)
	}
	if !reflect.DeepEqual(rule, before) {
		t.Error("the rule was written to")
	}
}
