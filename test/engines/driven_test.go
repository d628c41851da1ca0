package engines

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/test/harness"
)

// driven is an engine that runs in a pod of the pipeline's namespace, from a script in the engine's folder of testdata.
// Its pipeline sorts eight parts, few at a time, and no task is retried.
type driven struct {
	name, script string
	// image is NAME:dev unless it is given.
	image       string
	keepsMemory bool
	// recommends says that recommended.sh runs it with the settings from snug recommend.
	recommends bool
}

var drivenEngines = map[string]driven{
	"airflow's executor": {name: "airflow", script: "executor.sh", keepsMemory: true},
	"airflow's operator": {name: "airflow", script: "operator.sh"},
	"dagster":            {name: "dagster", script: "run.sh"},
	"nextflow":           {name: "nextflow", script: "run.sh", recommends: true},
	"prefect":            {name: "prefect", script: "run.sh", keepsMemory: true},
	"snakemake":          {name: "snakemake", script: "run.sh", recommends: true},
	"spark":              {name: "spark", script: "run.sh", keepsMemory: true},
}

var optedOut = map[string]string{v1alpha1.LabelWebhook: "disabled"}

func (d driven) pipeline(t *testing.T, labels map[string]string) *pipeline {
	t.Helper()
	p := newPipeline(t, engine{setup: []string{"testdata/driven/setup.yaml"}, stages: "testdata/driven/driver.yaml", keepsMemory: d.keepsMemory}, labels)
	files := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "pipeline"}, Data: map[string]string{}}
	own, err := filepath.Glob("testdata/" + d.name + "/*")
	p.Must(err)
	for _, file := range append(own, "testdata/driven/sort.sh") {
		text, err := os.ReadFile(file)
		p.Must(err)
		files.Data[filepath.Base(file)] = string(text)
	}
	p.Must(p.Client.Create(t.Context(), files))
	service := harness.Await(p.Space, "driver", func(*corev1.Service) bool { return true })
	p.blanks = []string{"@IMAGE@", cmp.Or(d.image, d.name+":dev"), "@SCRIPT@", d.script, "@DRIVER_IP@", service.Spec.ClusterIP}
	return p
}

func TestTheClustersPolicyAloneCutsWhatEnginesReserve(t *testing.T) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(drivenEngines)), func(d driven) bool { return installed(d.name) }) {
		t.Skip(`needs engines in a cluster: run "make engines"`)
	}
	p := newPipeline(t, engine{}, nil)
	policy := p.read("testdata/driven/policy.yaml", settings{})[0]
	p.Must(p.Cluster.Create(t.Context(), policy))
	t.Cleanup(func() { p.Must(p.Cluster.Delete(context.Background(), policy)) })
	// What the tenfold input gives does not depend on the engine, and an engine takes minutes.
	wantTenfold := driven{name: "busybox", image: "busybox", script: "run.sh"}.pipeline(t, optedOut).run(tenfoldNoRetry)
	for title, d := range drivenEngines {
		t.Run(title, func(t *testing.T) {
			needEngine(t, d.name)
			t.Parallel()
			plain := d.pipeline(t, optedOut)
			want := plain.run(usualNoRetry)

			t.Run("with the webhook", func(t *testing.T) { d.underPolicy(t, want, wantTenfold) })
			if d.recommends {
				plain.blanks = append([]string{"@SCRIPT@", "recommended.sh"}, plain.blanks...)
				got := plain.run(usualNoRetry)
				if plain.compare(got, want); got.reserved.mebibytes > want.reserved.mebibytes/2 {
					t.Error("the recommended settings reserve over half of the memory")
				}
				plain.compare(plain.run(tenfoldNoRetry), wantTenfold)
			}
		})
	}
}

func (d driven) underPolicy(t *testing.T, want, wantTenfold run) {
	p := d.pipeline(t, nil)
	p.awaitWebhook()

	first := p.runLike(want, usualNoRetry).reserved
	if first.cores > 0.99*want.reserved.cores {
		t.Error("the first run saved nothing")
	}
	p.runLike(want, usualNoRetry)
	third := p.runLike(want, usualNoRetry)
	if p.checkThirdRunsMemory(third, want); third.reserved.cores > want.reserved.cores/2 {
		t.Error("the third run reserved over half of the cores")
	}
	if got := p.runLike(wantTenfold, tenfoldNoRetry); len(got.pods) != len(want.pods) {
		t.Error("a task was run again")
	}
}
