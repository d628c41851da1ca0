package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/test/harness"
)

const (
	install = `helm install snug "$CHART" --namespace elsewhere --create-namespace `
	upgrade = `helm upgrade snug "$CHART" --namespace elsewhere `
	covered = `--set policy.enabled=true `
	quarter = covered + `--set policy.spec.rollout.taskTypes=25% `
	extras  = `--set serviceMonitor.enabled=true,prometheusRule.enabled=true,podDisruptionBudget.enabled=true,priorityClass.enabled=true `

	policy = `kubectl get cers cluster -o 'jsonpath=selector={.spec.namespaceSelector} share={.spec.rollout.taskTypes} paused={.spec.paused}'`
	uid    = `kubectl get cers cluster -o jsonpath={.metadata.uid}`
)

// withEachHelm runs a test under Helm 3, which patches, and Helm 4, which applies on the server.
func withEachHelm(t *testing.T, test func(c *cluster, serverSide bool)) {
	for _, name := range []string{"helm3", "helm4"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, err := exec.Command("../../hack/tool.sh", name).Output()
			if err != nil {
				t.Skipf("hack/tool.sh %s, which needs micromamba: %v", name, err)
			}
			c := newCluster(t)
			c.Must(os.Symlink(strings.TrimSpace(string(path)), filepath.Join(c.home, "helm")))
			test(c, name == "helm4")
		})
	}
}

func (c *cluster) refuses(script, want string) {
	c.T.Helper()
	_, err := c.try(script)
	harness.Contains(c.T, fmt.Sprint(err), want)
}

// installAndWait installs with --wait, as the manual says. No pod starts here, so it marks the Deployments ready
// when their pods could be: once the rule set's kind is served.
func (c *cluster) installAndWait(values string) {
	c.T.Helper()
	installed := make(chan error, 1)
	go func() {
		_, err := c.try(install + "--wait " + values)
		installed <- err
	}()
	c.Eventually(func() error {
		_, err := c.try("kubectl get cers; kubectl -n elsewhere get deployment snug-manager snug-webhook")
		return err
	})
	var deployments appsv1.DeploymentList
	c.Must(c.Cluster.List(c.T.Context(), &deployments, client.InNamespace("elsewhere")))
	for _, d := range deployments.Items {
		// Helm 3 would look for a ReplicaSet, but takes a paused Deployment as ready. Helm 4 reads the status.
		d.Spec.Paused = true
		c.Must(c.Cluster.Update(c.T.Context(), &d))
		n := *d.Spec.Replicas
		d.Status = appsv1.DeploymentStatus{
			ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			},
		}
		c.Must(c.Cluster.Status().Update(c.T.Context(), &d))
	}
	c.Must(<-installed)
}

func TestOneInstallCoversEveryNamespaceAndAnUpgradeChangesNothing(t *testing.T) {
	withEachHelm(t, func(c *cluster, _ bool) {
		c.installOperatorCRDs()
		values := covered + extras + `--set webhook.replicas=3,webhook.resources.limits.memory=2Gi,prometheusRule.labels.release=stack`
		c.run(`helm lint --strict --kube-version 1.34.0 "$CHART" ` + values)
		c.installAndWait(values)
		c.start("elsewhere", "manager", "--metrics-bind-address 0")
		c.startWebhook("elsewhere")
		// They are default, elsewhere and the test's own.
		harness.Await(c.Space, "cluster", func(r *v1alpha1.ClusterEstimationRuleSet) bool { return r.Status.EnforcedNamespaces == 3 })

		c.sees(`kubectl -n elsewhere get deployment -o 'jsonpath={range .items[*]}{.spec.replicas} {..priorityClassName} {..limits.memory};{end}'`, "1 snug 1Gi;3 snug 2Gi;")
		c.sees(`kubectl -n elsewhere get pdb,servicemonitor -o 'jsonpath={.items[*].metadata.name}'`, "snug-manager snug-webhook snug")
		c.sees(`kubectl -n elsewhere get prometheusrule -l release=stack -o 'jsonpath={..rules[2].annotations.summary}'`,
			"snug may be making tasks fail in {{ $labels.namespace }}.")
		c.sees(`kubectl auth can-i get /metrics --as system:serviceaccount:elsewhere:snug-scraper`, "yes")

		// The first upgrade adopts the rule set, which changes only Helm's own annotations.
		const specs = `kubectl get -A cers,crd,deployment,mutatingwebhookconfiguration -o 'jsonpath={range .items[*]}{..uid} {.metadata.generation} {..caBundle}{"\n"}{end}'`
		for _, state := range []string{specs, versions} {
			before := c.run(state)
			c.run(upgrade + values)
			if diff := cmp.Diff(before, c.run(state)); diff != "" {
				c.T.Error(diff)
			}
		}
	})
}

func TestValuesSayWhichImagesAreLookedUp(t *testing.T) {
	withEachHelm(t, func(c *cluster, _ bool) {
		const args = `kubectl -n elsewhere get deployment snug-webhook -o 'jsonpath={..args}'`
		const mayReadSecrets = `kubectl auth can-i get secrets -A --as system:serviceaccount:elsewhere:snug-webhook || true`
		c.run(install + "--set webhook.enabled=true")
		harness.Contains(c.T, c.run(args), `"--registries=public"]`)
		c.sees(mayReadSecrets, "no")

		c.run(upgrade + `--set 'webhook.enabled=true,webhook.readPullSecrets=true,webhook.immutableTags={a/*,b:1},webhook.registries={public,c:5000}'`)
		harness.Contains(c.T, c.run(args), `"--immutable-tags=a/*,b:1","--registries=public,c:5000","--read-pull-secrets"]`)
		c.sees(mayReadSecrets, "yes")
	})
}

func TestThePolicyFollowsTheValuesAndAPauseOutlastsThem(t *testing.T) {
	withEachHelm(t, func(c *cluster, serverSide bool) {
		c.installAndWait(quarter)
		c.run("snug pause")
		first := c.run(uid)
		if !serverSide {
			c.refuses(upgrade+covered, `policy.spec={"namespaceSelector":{},"rollout":{"taskTypes":"25%"}}`)
			c.run(upgrade + "--reuse-values")
		}
		for _, step := range []struct{ script, want string }{
			{upgrade + covered, "selector={} share="},
			{upgrade + quarter + "--set policy.spec.namespaceSelector.matchLabels.a=b", `selector={"matchLabels":{"a":"b"}} share=25%`},
			{upgrade + quarter + "--set policy.spec.namespaceSelector=null", "selector= share=25%"},
			{upgrade + "--set policy.enabled=false", "selector= share="},
			{upgrade + quarter, "selector={} share=25%"},
			{"helm rollback snug --namespace elsewhere", "selector= share="},
			{upgrade + quarter + "; helm rollback snug 1 --namespace elsewhere", "selector={} share=25%"},
			{"helm uninstall snug --namespace elsewhere;" + install + quarter, "selector={} share=25%"},
		} {
			c.run(step.script)
			if got := c.run(policy); got != step.want+" paused=true" || c.run(uid) != first {
				c.T.Fatalf("%s\ngave %s\nwant %s, in the same paused object", step.script, got, step.want)
			}
		}
		c.refuses(upgrade+covered+"--set policy.spec.paused=false", "use snug pause")
	})
}

func TestAPolicyCanBeAddedLater(t *testing.T) {
	withEachHelm(t, func(c *cluster, serverSide bool) {
		c.run(install)
		c.awaitCRDs()
		c.sees(`kubectl get cers,pdb,mutatingwebhookconfiguration -A -o name; kubectl -n elsewhere get sa -o name`, "serviceaccount/snug-manager")

		// An upgrade leaves alone the object that snug pause has made, unless it is asked for a policy.
		c.run("snug pause;" + upgrade + "--set podDisruptionBudget.enabled=true")
		c.sees(`kubectl -n elsewhere get pdb -o name`, "poddisruptionbudget.policy/snug-manager")
		c.sees(policy, "selector= share= paused=true")
		if first := c.run(uid); serverSide {
			c.run(upgrade + quarter + ";" + upgrade + covered)
			c.sees(policy, "selector={} share= paused=true")
			c.sees(uid, first)
		} else {
			c.refuses(upgrade+quarter, "kubectl delete cers cluster")
			c.sees(policy, "selector= share= paused=true")
		}

		c.run("kubectl delete cers cluster;" + upgrade + quarter)
		c.sees(policy, "selector={} share=25% paused=")
		c.refuses(upgrade+covered+"--set policy.spec.rollout.taskTypes=101%", "from 0% to 100%")
	})
}

// test/e2e runs the rest of the page. No pod starts here, so nothing can be waited for.
func TestTheFirstCommandOfGettingStarted(t *testing.T) {
	withEachHelm(t, func(c *cluster, _ bool) {
		page, err := os.ReadFile("../../docs/getting-started.md")
		c.Must(err)
		c.run(install)
		c.awaitCRDs()
		command := regexp.MustCompile(`helm upgrade .*`).FindString(string(page))
		c.run(strings.NewReplacer("snug-1.0.0.tgz", `"$CHART"`, "snug-system", "elsewhere", "--wait", "").Replace(command))
		c.sees(policy, "selector={} share= paused=")
		c.sees(`kubectl get mutatingwebhookconfiguration -o jsonpath={..metadata.name}`, "snug-webhook")
	})
}
