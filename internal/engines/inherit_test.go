package engines

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
)

func TestAChildInheritsUntilItIsEdited(t *testing.T) {
	parent := &v1alpha1.EstimationRuleSet{ObjectMeta: metav1.ObjectMeta{Name: "all"}}
	parent.Spec.Mode, parent.Spec.Pods = v1alpha1.ModeRecommend, &v1alpha1.Coverage{}
	for name, tc := range map[string]struct {
		generation int64
		inherited  string
		method     v1alpha1.Method
		want       v1alpha1.Mode
	}{
		"as it was made":                      {1, "1", "", v1alpha1.ModeEnforce},
		"restored from a backup":              {1, "7", "", v1alpha1.ModeEnforce},
		"edited":                              {2, "1", v1alpha1.MethodRegressionTree, v1alpha1.ModeRecommend},
		"from a release with no mark":         {5, "", "", v1alpha1.ModeEnforce},
		"edited under a release with no mark": {5, "", v1alpha1.MethodRegressionTree, v1alpha1.ModeRecommend},
	} {
		child := NewChild("etl", parent)
		child.Generation, child.Annotations[v1alpha1.AnnotationInherited], child.Spec.Method = tc.generation, tc.inherited, tc.method
		changed := parent.DeepCopy()
		changed.Spec.Mode = v1alpha1.ModeEnforce
		if child = Inherit(child, parent); ParentOf(child) == "all" {
			child = Inherit(child, changed)
		}
		if child.Spec.Mode != tc.want || child.Spec.Method != tc.method || child.Spec.Pods != nil {
			t.Errorf("%s: the child has %+v", name, child.Spec)
		}
	}
}
