package conformance

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// idle keeps a script running, and lets its traps fire at once.
const idle = "echo started; sleep 600 & wait"

func TestOutcomes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spec string
		want outcome
	}{
		"an exit code is kept": {
			`containers: [{name: main, args: [exit 3]}]`,
			outcome{Phase: corev1.PodFailed, ExitCode: 3, Reason: "Error"},
		},
		"137 alone is no memory kill": {
			`containers: [{name: main, args: [exit 137], resources: {limits: {memory: 64Mi}}}]`,
			outcome{Phase: corev1.PodFailed, ExitCode: 137, Reason: "Error"},
		},
		"a missing program cannot start": {
			`containers: [{name: main, command: [no-such-program]}]`,
			outcome{Phase: corev1.PodFailed, ExitCode: 128, Reason: "StartError"},
		},
		"a failed init container keeps the rest waiting": {
			`{initContainers: [{name: init, args: [exit 1]}], containers: [{name: main, args: ["true"]}]}`,
			outcome{Phase: corev1.PodFailed, Reason: "PodInitializing"},
		},
		"a sidecar ends with the pod": {
			`{terminationGracePeriodSeconds: 1, initContainers: [{name: side, restartPolicy: Always, args: [sleep 600]}],
			containers: [{name: main, args: ["true"]}]}`,
			completed,
		},
		"at the deadline a first process that ignores TERM is killed": {
			`{activeDeadlineSeconds: 5, terminationGracePeriodSeconds: 1, containers: [{name: main, command: [sleep, "600"]}]}`,
			outcome{Phase: corev1.PodFailed, PodReason: "DeadlineExceeded", ExitCode: 137, Reason: "Error"},
		},
		"at the deadline a clean exit still fails the pod": {
			`{activeDeadlineSeconds: 5, containers: [{name: main, args: ["trap 'exit 0' TERM; ` + idle + `"]}]}`,
			outcome{Phase: corev1.PodFailed, PodReason: "DeadlineExceeded", Reason: "Completed"},
		},
		"the deadline counts init containers": {
			`{activeDeadlineSeconds: 2, terminationGracePeriodSeconds: 1, initContainers: [{name: init, args: [sleep 600]}],
			containers: [{name: main, args: ["true"]}]}`,
			outcome{Phase: corev1.PodFailed, PodReason: "DeadlineExceeded", Reason: "PodInitializing"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.create(c.spec, func(pod *corev1.Pod) {
				if deadline := pod.Spec.ActiveDeadlineSeconds; deadline != nil {
					*deadline *= int64(slowdown)
				}
			})
			equal(s, "outcome", outcomeOf(s.awaitEnd()), c.want)
		})
	}
}

func TestReasonsToWait(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ container, want string }{
		"an unknown image":    {`image: "nowhere.invalid/none:1"`, "ImagePullBackOff"},
		"no pull allowed":     {`image: "nowhere.invalid/none:1", imagePullPolicy: Never`, "ErrImageNeverPull"},
		"a bad image name":    {`image: "Not/A/Name:?"`, "InvalidImageName"},
		"root is not allowed": {`securityContext: {runAsNonRoot: true}`, "CreateContainerConfigError"},
		"a missing Secret":    {`envFrom: [{secretRef: {name: none}}]`, "CreateContainerConfigError"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.create(`containers: [{name: main, args: ["true"], ` + c.container + `}]`)
			equal(s, "phase", s.awaitWaiting(c.want).Status.Phase, corev1.PodPending)
		})
	}
}

func TestAnImageWithNoTagIsPulledThoughLoaded(t *testing.T) {
	s := newSpace(t)
	if !s.ours() {
		s.Skip("kind's nodes may reach the registry")
	}
	s.create(`containers: [{name: main, image: busybox, args: ["true"]}]`)
	equal(s, "phase", s.awaitWaiting("ImagePullBackOff").Status.Phase, corev1.PodPending)
}

func TestTerminationMessages(t *testing.T) {
	t.Parallel()
	const long = `args: ["(printf %5000s | tr ' ' a; printf z) > /dev/termination-log"]`
	const quiet = `args: ["true"]`
	for name, c := range map[string]struct{ containers, want string }{
		"the last 4,096 bytes are kept": {`{name: a, ` + long + `}`, strings.Repeat("a", 4095) + "z"},
		"four containers share 12 KiB, and the end is lost": {
			`{name: a, ` + long + `}, {name: b, ` + quiet + `}, {name: c, ` + quiet + `}, {name: d, ` + quiet + `}`,
			strings.Repeat("a", 3072),
		},
		"a failure falls back to the log": {`{name: a, args: [echo why; exit 1], terminationMessagePolicy: FallbackToLogsOnError}`, "why\n"},
		"a success does not":              {`{name: a, args: [echo fine], terminationMessagePolicy: FallbackToLogsOnError}`, ""},
		"any user can write one on a read-only root": {
			`{name: a, args: [printf mine > /dev/termination-log], securityContext: {runAsUser: 1000, readOnlyRootFilesystem: true}}`, "mine",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.create(`containers: [` + c.containers + `]`)
			equal(s, "message", s.awaitEnd().Status.ContainerStatuses[0].State.Terminated.Message, c.want)
		})
	}
}

func TestAContainerIsSeenToEndBeforeItsPod(t *testing.T) {
	s := newSpace(t)
	changes, err := s.client.CoreV1().Pods(s.name).Watch(s.Context(), metav1.ListOptions{TimeoutSeconds: new(int64(timeout.Seconds()))})
	s.must(err)
	defer changes.Stop()
	s.create(`containers: [{name: main, args: [sleep 2]}]`)
	for change := range changes.ResultChan() {
		if pod, ok := change.Object.(*corev1.Pod); ok && len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].State.Terminated != nil {
			equal(s, "phase", pod.Status.Phase, corev1.PodRunning)
			return
		}
	}
	s.Error("the container did not end")
}

func TestOnFailureRestartsInAFreshRootAndForgetsTheFailureAtTheEnd(t *testing.T) {
	s := newSpace(t)
	s.create(`
restartPolicy: OnFailure
volumes: [{name: kept, emptyDir: {}}]
containers:
- name: main
  args: ["test -e /mark && echo stale; touch /mark; mkdir /kept/mark 2>/dev/null && { echo first; exit 1; }; echo second; until test -e /go; do sleep 0.2; done"]
  volumeMounts: [{name: kept, mountPath: /kept}]`)
	s.awaitLog("second")
	equal(s, "log", s.logs(), "second\n")
	equal(s, "previous log", s.kubectl("", "logs", "pod", "--previous"), "first\n")

	_ = s.command("exec", "pod", "--", "touch", "/go").Run() // The container may end before the command does.
	ended := s.awaitEnd()
	equal(s, "outcome", outcomeOf(ended), completed)
	equal(s, "restarts", ended.Status.ContainerStatuses[0].RestartCount, 1)
	s.eventually("the previous log to go", func() bool { return s.command("logs", "pod", "--previous").Run() != nil })
}

func TestDeletionSendsTERMAndReportsBeforeThePodGoes(t *testing.T) {
	s := newSpace(t)
	s.create(`containers: [{name: main, args: ["trap 'exit 9' TERM; `+idle+`"]}]`,
		func(pod *corev1.Pod) { pod.Finalizers = []string{"example.com/hold"} })
	s.awaitLog("started")
	s.kubectl("", "delete", "pod", "pod", "--wait=false")
	equal(s, "outcome", outcomeOf(s.awaitEnd()), outcome{Phase: corev1.PodFailed, ExitCode: 9, Reason: "Error"})

	s.kubectl("", "patch", "pod", "pod", "--type=merge", "--patch", `{"metadata": {"finalizers": null}}`)
	s.eventually("the pod to go", func() bool {
		_, err := s.client.CoreV1().Pods(s.name).Get(s.Context(), "pod", metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}

func TestReadinessFollowsTheProbe(t *testing.T) {
	s := newSpace(t)
	s.create(`
terminationGracePeriodSeconds: 1
containers:
- name: main
  args: ["mkdir /www; httpd -p 8080 -h /www; ` + idle + `"]
  ports: [{name: web, containerPort: 8080}]
  readinessProbe: {httpGet: {path: /ready, port: web}, periodSeconds: 1, failureThreshold: 1}`)
	s.awaitLog("started")
	ready := func(pod *corev1.Pod) bool { return pod.Status.ContainerStatuses[0].Ready }
	running := s.await("Running", func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	equal(s, "ready at first", ready(running), false)
	s.kubectl("", "exec", "pod", "--", "touch", "/www/ready")
	s.await("readiness", ready)
	s.kubectl("", "exec", "pod", "--", "rm", "/www/ready")
	s.await("readiness to end", func(pod *corev1.Pod) bool { return !ready(pod) })
}
