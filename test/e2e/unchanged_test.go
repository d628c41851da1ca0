package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/pods"
	"snug.dev/snug/test/harness"
)

const allowEverything = "pods: {selector: {}, allow: [Probe, Requests, Limits, Resize], minObservations: 3}"

// sevenTasks is a Job whose last task needs 400 MiB of its 1Gi, where the six before it need 30. Each
// prints how many bytes came through. Its arguments are more of the Job's spec, the pod's annotations and a last command.
const sevenTasks = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: state}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: seven}
spec:
  completionMode: Indexed
  completions: 7
  %s
  template:
    metadata: {annotations: %s}
    spec:
      restartPolicy: Never
      volumes: [{name: state, persistentVolumeClaim: {claimName: state}}]
      containers:
      - name: work
        image: busybox
        imagePullPolicy: IfNotPresent
        resources: ` + oneGiB + `
        volumeMounts: [{name: state, mountPath: /state}]
        command:
        - sh
        - -c
        - |
          size=30; test $JOB_COMPLETION_INDEX != 6 || size=400
          (head -c $((size << 20)) /dev/zero; sleep 1) | dd bs=$((size + 1))M iflag=fullblock 2>/dev/null | wc -c
          %s`

func TestATaskFarLargerThanItsSiblingsHasAllThatItDeclared(t *testing.T) {
	for name, c := range map[string]struct {
		retries, annotations, last string
		wantPods                   int
	}{
		"where a kill would go unnoticed and change the output": {
			retries: "backoffLimitPerIndex: 2", annotations: "{standin.snug.dev/oom-kill: process}", wantPods: 7,
		},
		"where its one retry is needed for a flaky upload": {
			retries: "backoffLimitPerIndex: 1", annotations: "{}", wantPods: 8,
			last: "test $size = 30 -o -e /state/tried || { touch /state/tried; exit 1; }",
		},
		"where an annotation promises a retry that the Job does not make": {
			retries: "backoffLimit: 0", annotations: `{snug.dev/retries: "3"}`, wantPods: 7,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := webhookSpace(t)
			s.Create(harness.Manifest("EstimationRuleSet", "jobs", allowEverything))
			awaitReason(s, "seven", holder(s, oneGiB), "as declared")
			s.Create(fmt.Sprintf(sevenTasks, c.retries, c.annotations, c.last))
			made := jobPods(s, "seven")
			if len(made) != c.wantPods {
				t.Fatalf("seven tasks took %d pods, want %d", len(made), c.wantPods)
			}
			if got := strings.TrimSpace(s.Log(&made[len(made)-1], "work")); got != fmt.Sprint(400*mib) {
				t.Errorf("of 400 MiB, %s bytes came through", got)
			}
			note, err := pods.NoteOf(&made[6])
			s.Must(err)
			if memory := note.Granted.Memory; memory.Request > 100*mib || memory.Limit != 1024*mib {
				t.Errorf("the large task should start with its siblings' request and its own limit, but had %+v", memory)
			}
		})
	}
}

// ending is all that an engine sees of a container.
type ending struct {
	ExitCode     int32
	Message, Log string
}

// The reference is the same script in a pod that the rule set does not select.
func TestAScriptEndsAsItDoesWithoutTheProbe(t *testing.T) {
	s := webhookSpace(t)
	s.Create(harness.Manifest("EstimationRuleSet", "jobs", "pods: {selector: {matchLabels: {app: report}}, allow: [Probe]}"))
	awaitReason(s, "script", holder(s, oneGiB), "")
	scripts := map[string]struct{ script, want string }{
		"kill-zero": {`trap "kill 0" EXIT; sleep 600 >/dev/null 2>&1 & echo done`, "done"},
		"trap-term": {`trap 'echo TERM' TERM; sh -c 'kill -TERM 1; sleep 1; echo finished'; echo "child: $?"`, "finished\nTERM\nchild: 0"},
		"process":   {`echo $$ $PPID; exit 3`, "1 0"},
		"json":      {`printf '{"rows": 3}' >/dev/termination-log`, `{"rows": 3}`},
		"long":      {`head -c 4000 /dev/zero | tr '\0' m >/dev/termination-log; exit 1`, strings.Repeat("m", 4000)},
		"go":        {`sleep 1; echo $GOMEMLIMIT`, "512Mi"},
	}
	// They run one at a time, since an emulated webhook answers too late while many pods start.
	endingOf := func(name, script, app string) ending {
		s.Create(fmt.Sprintf(`
apiVersion: batch/v1
kind: Job
metadata: {name: %s-%s}
spec:
  backoffLimit: 0
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      restartPolicy: Never
      containers:
      - {name: work, image: busybox, imagePullPolicy: IfNotPresent, command: [sh, -c, %q], env: [{name: GOMEMLIMIT, value: 512Mi}]}`,
			name, app, strings.ReplaceAll(script, "$$", "$$$$"))) // A kubelet turns $$ into $.
		pod := podOfJob(s, name+"-"+app, pods.Terminal)
		if command := pod.Spec.Containers[0].Command[0]; (command != "sh") != (app == "report") {
			t.Fatalf("%s runs %s: %s", pod.Name, command, pod.Annotations[v1alpha1.AnnotationReason])
		}
		return ending{endOf(pod).ExitCode, endOf(pod).Message, s.Log(pod, "work")}
	}
	for name, c := range scripts {
		without := endingOf(name, c.script, "plain")
		harness.Contains(t, without.Log+without.Message, c.want)
		if diff := cmp.Diff(without, endingOf(name, c.script, "report")); diff != "" {
			t.Errorf("%s (-without +with):\n%s", name, diff)
		}
	}
}

// podOfJob waits until a Job's one pod is as wanted.
func podOfJob(s *harness.Space, job string, wanted func(*corev1.Pod) bool) (pod *corev1.Pod) {
	s.T.Helper()
	s.Eventually(func() error {
		made := s.Pods(client.MatchingLabels{batchv1.JobNameLabel: job})
		if len(made) != 1 {
			return fmt.Errorf("job %s has %d pods", job, len(made))
		}
		if pod = &made[0]; !wanted(pod) {
			return fmt.Errorf("the pod of job %s has %v, and is %+v", job, pod.Spec.Containers[0].Resources, pod.Status)
		}
		return nil
	})
	return pod
}
