// Package engines runs pipelines under real workflow engines, on the cluster that "make engines" provides.
// The reference for every result is the same pipeline in a namespace that snug never sees.
package engines

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
)

var engines = []engine{
	{name: "argo", setup: []string{"../../examples/argo/pipeline.yaml"}, stages: "testdata/argo.yaml"},
	{name: "jobs", setup: []string{"testdata/claim.yaml"}, stages: "testdata/jobs.yaml"},
	{name: "jobset", keepsMemory: true, setup: []string{"testdata/claim.yaml"}, stages: "testdata/jobset.yaml"},
	{
		name: "kueue", keepsMemory: true, setup: []string{"testdata/claim.yaml", "testdata/queue.yaml"}, stages: "testdata/jobs.yaml",
		labels: map[string]string{"kueue.x-k8s.io/queue-name": "records"}, check: checkQuota,
	},
	{name: "tekton", setup: []string{"testdata/claim.yaml"}, stages: "testdata/tekton.yaml"},
}

var (
	usual          = settings{lines: 100_000, retries: 2}
	usualNoRetry   = settings{lines: 100_000}
	tenfold        = settings{lines: 1_000_000, retries: 2}
	tenfoldNoRetry = settings{lines: 1_000_000}
)

func installed(engine string) bool {
	return slices.Contains(strings.Fields(os.Getenv("SNUG_E2E_ENGINES")), engine)
}

func needEngine(t *testing.T, name string) {
	t.Helper()
	if !installed(name) {
		t.Skipf(`needs the engine in a cluster: run "make engines ENGINES=%s"`, name)
	}
}

func TestPipelinesGiveTheSameOutputsInLessMemory(t *testing.T) {
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			needEngine(t, e.name)
			plain := newPipeline(t, e, optedOut)
			want, wantTenfold := plain.run(usual), plain.run(tenfoldNoRetry)

			t.Run("three runs, then a tenfold input with retries off", func(t *testing.T) {
				t.Parallel()
				p := coveredPipeline(t, e)
				p.runLike(want, usual)
				p.runLike(want, usual)
				last := p.runLike(want, usual)
				p.checkThirdRunsMemory(last, want)
				if !e.keepsMemory && !slices.ContainsFunc(last.pods, sortsInLessThanATenfoldPart) {
					t.Error("the tenfold input would fit in what was learned, and so prove nothing")
				}
				p.runLike(wantTenfold, tenfoldNoRetry)
				if e.check != nil {
					e.check(p)
				}
			})
			t.Run("one run, then a tenfold input with retries on", func(t *testing.T) {
				t.Parallel()
				p := coveredPipeline(t, e)
				p.runLike(want, usual)
				p.runLike(wantTenfold, tenfold)
			})
		})
	}
}

func (p *pipeline) checkThirdRunsMemory(third, reference run) {
	p.T.Helper()
	if share := third.reserved.mebibytes / reference.reserved.mebibytes; p.engine.keepsMemory && math.Abs(share-1) > 1e-6 || !p.engine.keepsMemory && share > 0.5 {
		p.T.Errorf("the third run reserved %.2f of the memory", share)
	}
}

// sort holds a whole part in memory, and a line has over 60 bytes.
func sortsInLessThanATenfoldPart(pod corev1.Pod) bool {
	return strings.Contains(pod.Name, "sort-") && requestsOf(&pod).mebibytes < 60*float64(tenfold.lines)/(1<<20)
}

// coveredPipeline allows snug every step, and leaves the rest of the rule set at its defaults.
func coveredPipeline(t *testing.T, e engine) *pipeline {
	t.Helper()
	e.setup = append(slices.Clip(e.setup), "../../examples/argo/ruleset.yaml")
	p := newPipeline(t, e, map[string]string{v1alpha1.LabelWebhook: "enabled"})
	p.awaitWebhook()
	return p
}

func (p *pipeline) awaitWebhook() {
	p.T.Helper()
	p.Eventually(func() error {
		for range 5 { // Each replica of the webhook follows the cluster at its own pace.
			pod := p.read("testdata/outputs.yaml", usual)[0]
			pod.SetAnnotations(map[string]string{v1alpha1.AnnotationTaskType: "dry-run"})
			p.Must(p.Client.Create(p.T.Context(), pod, client.DryRunAll))
			if pod.GetLabels()[v1alpha1.LabelWatched] == "" {
				return errors.New("the webhook does not cover the namespace")
			}
		}
		return nil
	})
}

// runLike checks that snug saw every pod of a run, that the outputs are the reference's, and that snug learned from it.
func (p *pipeline) runLike(reference run, with settings) run {
	p.T.Helper()
	before := p.observations()
	got := p.run(with)
	var succeeded int64
	for _, pod := range got.pods {
		if pod.Labels[v1alpha1.LabelWatched] == "" {
			p.T.Errorf("snug did not see pod %s", pod.Name)
		} else if pod.Status.Phase != corev1.PodFailed {
			succeeded++
		}
	}
	p.compare(got, reference)
	p.Eventually(func() error {
		if learned := p.observations() - before; learned < succeeded {
			return fmt.Errorf("snug has learned from %d of %d pods", learned, succeeded)
		}
		return nil
	})
	return got
}

func (p *pipeline) compare(got, reference run) {
	p.T.Helper()
	if got.outputs != reference.outputs {
		p.T.Errorf("the outputs are\n%s\nand without snug\n%s", got.outputs, reference.outputs)
	}
}

func (p *pipeline) observations() (sum int64) {
	var profiles v1alpha1.TaskProfileList
	p.Must(p.Client.List(p.T.Context(), &profiles))
	for i := range profiles.Items {
		sum += profiles.Items[i].Spec.Observations
	}
	return sum
}
