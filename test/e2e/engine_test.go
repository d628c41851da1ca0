package e2e

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/test/harness"
)

func wantLog(s *harness.Space, try harness.Try, want string) {
	s.T.Helper()
	if got := strings.TrimSpace(logOf(s, try)); got != want {
		s.T.Errorf("%+v printed\n%s\nwant\n%s", try, got, want)
	}
}

func TestWordCountSample(t *testing.T) {
	s := newSpace(t, nil)
	sample, err := os.ReadFile("../../config/samples/workflow.yaml")
	s.Must(err)
	s.Create(string(sample))

	wf := s.Finished("wordcount", v1alpha1.PhaseSucceeded)
	// The parts have 10,000 to 80,000 lines, which add up to 360,000.
	wantLog(s, harness.Try{Workflow: "wordcount", Task: "merge"}, "360000")
	if wf.Status.Progress != "10/10" || !wf.Status.Workspace.SingleNode {
		t.Errorf("progress %s, workspace %+v", wf.Status.Progress, wf.Status.Workspace)
	}
	rules := harness.Await(s, "wordcount", func(r *v1alpha1.EstimationRuleSet) bool { return r.Status.Observations >= 10 })
	if sort := rules.Status.TaskTypes[1]; sort.Name != "sort" || !strings.Contains(sort.Rules[0].Description, "memory") {
		t.Errorf("the rules of sort are %+v", sort)
	}
}

func TestAcrossAndGroupOfUnderRestrictedSecurity(t *testing.T) {
	s := newSpace(t, map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	s.Start("scatter", `
application: scatter
workspace: {size: 1Gi}
templates:
- name: read
  securityContext: &user {runAsNonRoot: true, runAsUser: 1234, seccompProfile: {type: RuntimeDefault}}
  container:
    image: busybox
    securityContext: &unprivileged {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    command: [sh, -c, 'echo $SNUG_ITEM_TISSUE > $SNUG_OUT/reads']
- name: call
  securityContext: *user
  container:
    image: busybox
    securityContext: *unprivileged
    command: [sh, -c, '! touch $SNUG_IN/read/$SNUG_ITEM/x 2>/dev/null && echo $(cat $SNUG_IN/read/*/reads):$SNUG_ACROSS > $SNUG_OUT/calls']
- name: join
  securityContext: *user
  container:
    image: busybox
    securityContext: *unprivileged
    command: [sh, -c, 'echo $SNUG_ITEM $(cat $SNUG_IN/call/*/*/calls) > $SNUG_OUT/joined']
- name: report
  securityContext: *user
  container: {image: busybox, securityContext: *unprivileged, command: [sh, -c, 'id -u; cat $SNUG_IN/join/*/joined']}
tasks:
- name: read
  template: read
  forEach: {items: [{name: s1, fields: {tissue: liver}}, {name: s2, fields: {tissue: skin}}]}
- {name: call, template: call, forEach: {itemOf: read, across: [chr1, chr2]}}
- {name: join, template: join, forEach: {groupOf: call}}
- {name: report, template: report, dependsOn: [join]}`)

	s.Finished("scatter", v1alpha1.PhaseSucceeded)
	wantLog(s, harness.Try{Workflow: "scatter", Task: "report"}, "1234\ns1 liver:chr1 liver:chr2\ns2 skin:chr1 skin:chr2")
}

func TestAwkwardNamesAndEmptyInputsSimplyWork(t *testing.T) {
	s := newSpace(t, nil)
	s.Start("awkward", `
application: awkward
parameters: {odd-name: "$(SNUG_OUT) $$ 'it''s' \"é\""}
workspace: {size: 1Gi}
templates:
- name: make
  container: {image: busybox, command: [sh, -c, 'cd $SNUG_OUT; printf abc > "a b"; : > Größe; printf x > "$(echo "$SNUG_PARAM_ODD_NAME" | tr / _)"']}
- name: nothing
  container: {image: busybox, command: ["true"]}
- name: link
  container: {image: busybox, command: [sh, -c, 'ln -s "$SNUG_IN/make/$SNUG_ITEM" $SNUG_OUT/file']}
- name: list
  container: {image: busybox, command: [sh, -c, 'ls $SNUG_IN/none/ $SNUG_IN/unlisted/ >/dev/null && cd $SNUG_IN/link && for d in *; do echo "$d=$(cat "$d/file")"; done']}
tasks:
- {name: make, template: make}
- {name: nothing, template: nothing}
- {name: link, template: link, forEach: {outputOf: make}}
- {name: none, template: link, forEach: {outputOf: nothing}}
- {name: unlisted, template: link, forEach: {items: []}}
- {name: list, template: list, dependsOn: [link, none, unlisted]}`)

	wf := s.Finished("awkward", v1alpha1.PhaseSucceeded)
	wantLog(s, harness.Try{Workflow: "awkward", Task: "list"}, "$(SNUG_OUT) $$ 'it''s' \"é\"=x\nGröße=\na b=abc")
	if link := wf.Status.Tasks[2]; link.Sums.OutputBytes != 4 {
		t.Errorf("links to 4 bytes were measured as %d", link.Sums.OutputBytes)
	}
}

func TestRetryStartsWithAnEmptyOutput(t *testing.T) {
	s := newSpace(t, nil)
	s.Start("flaky", `
application: flaky
workspace: {size: 1Gi}
templates:
- name: flaky
  retries: 1
  fixed: [memory, cpu, disk, deadline]
  container: {image: busybox, command: [sh, -c, 'touch $SNUG_OUT/try-$SNUG_ATTEMPT; test $SNUG_ATTEMPT = 1']}
- name: list
  container: {image: busybox, command: [sh, -c, 'ls $SNUG_IN/flaky/; find $SNUG_WORKSPACE -name try-0']}
tasks:
- {name: flaky, template: flaky}
- {name: list, template: list, dependsOn: [flaky]}`)

	s.Finished("flaky", v1alpha1.PhaseSucceeded)
	wantLog(s, harness.Try{Workflow: "flaky", Task: "list"}, "try-1")
}

func TestDeletionStopsPodsAndKeepsOnlyTheResultsThatWereAskedFor(t *testing.T) {
	s := newSpace(t, nil)
	claims := map[string]string{}
	for name, policy := range map[string]string{"kept": "Retain", "dropped": "Delete"} {
		s.Start(name, `
application: deletion
workspace: {size: 1Gi, reclaimPolicy: `+policy+`}
templates: [{name: hang, container: {image: busybox, command: [sleep, "3600"]}}]
tasks: [{name: first, template: hang}, {name: second, template: hang, dependsOn: [first]}]`)
		s.Pod(harness.Try{Workflow: name, Task: "first"}, running)
		wf := harness.Await(s, name, func(*v1alpha1.Workflow) bool { return true })
		claims[name] = wf.Status.Workspace.ClaimName
		s.Must(s.Client.Delete(t.Context(), wf))
	}

	s.Settled()
	s.Eventually(func() error {
		err := s.Client.Get(t.Context(), client.ObjectKey{Name: claims["dropped"]}, &corev1.PersistentVolumeClaim{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return os.ErrExist
	})
	harness.Await(s, claims["kept"], func(claim *corev1.PersistentVolumeClaim) bool { return claim.DeletionTimestamp == nil })
}

func TestWhatCannotStartIsExplained(t *testing.T) {
	s := newSpace(t, nil)
	const task = "application: stuck\ntasks: [{name: a, template: a}]\n"
	s.Start("image", task+`templates: [{name: a, container: {image: "localhost/no-such-image:1", imagePullPolicy: Never, command: ["true"]}}]`)
	s.Start("huge", task+`templates: [{name: a, container: {image: busybox, command: ["true"], resources: {requests: {memory: 900Ti}}}}]`)
	s.Start("claim", task+`workspace: {size: 1Gi, storageClassName: no-such-class}
templates: [{name: a, container: {image: busybox, command: ["true"]}}]`)

	harness.Contains(t, s.Stalled("image", v1alpha1.ReasonImageUnavailable), "spec.templates[0].container.image", "correct it")
	harness.Contains(t, s.Stalled("huge", v1alpha1.ReasonUnschedulable), "spec.templates[0].container.resources", "lower the requests")
	harness.Contains(t, s.Stalled("claim", v1alpha1.ReasonWorkspaceUnavailable), "spec.workspace", "no-such-class")

	// The cure that the message gives works.
	for _, name := range []string{"image", "huge"} {
		s.Must(harness.Edit(s, name, func(wf *v1alpha1.Workflow) {
			wf.Spec.Templates[0].Container = v1alpha1.Container{Image: "busybox", Command: []string{"true"}}
		}))
		s.Finished(name, v1alpha1.PhaseSucceeded)
	}
}

func TestOperatorKilledMidRun(t *testing.T) {
	s := newSpace(t, nil)
	s.Start("survivor", `
application: survivor
parallelism: 3
workspace: {size: 1Gi}
templates:
- name: work
  fixed: [memory, cpu, disk, deadline]
  container: {image: busybox, command: [sh, -c, 'head -c 16 /dev/urandom | md5sum | tee $SNUG_OUT/token']}
- name: gather
  container: {image: busybox, command: [sh, -c, 'cat $SNUG_IN/work/*/token']}
tasks:
- {name: work, template: work, forEach: {count: 15}}
- {name: gather, template: gather, dependsOn: [work]}`)
	harness.Await(s, "survivor", func(wf *v1alpha1.Workflow) bool { return len(wf.Status.Tasks) > 0 && wf.Status.Tasks[0].Succeeded >= 2 })
	before := s.Pods(nil)
	killOperator(s)

	s.Finished("survivor", v1alpha1.PhaseSucceeded)
	s.Settled()
	work := s.Pods(client.MatchingLabels{v1alpha1.LabelTask: "work"})
	if counted := s.Profile("survivor", "work", 1).Spec.Observations; len(work) != 15 || counted != 15 {
		t.Errorf("15 items took %d pods and were counted %d times", len(work), counted)
	}
	gathered := logOf(s, harness.Try{Workflow: "survivor", Task: "gather"})
	for _, pod := range before {
		if pod.Status.Phase == corev1.PodSucceeded && pod.Labels[v1alpha1.LabelTask] == "work" {
			harness.Await(s, pod.Name, func(now *corev1.Pod) bool { return now.UID == pod.UID })
			harness.Contains(t, gathered, s.Log(&pod, v1alpha1.TaskContainer))
		}
	}
}
