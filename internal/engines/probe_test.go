package engines

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/test/harness"
)

func TestTheQoSClassStaysWhateverIsAllowed(t *testing.T) {
	const steps = "limits: {memory: 4Gi}"
	for name, written := range map[string]*corev1.Pod{
		"Guaranteed":           podOf(t, "job", jobResources, guaranteed),
		"BestEffort with disk": podOf(t, "job", jobResources, "{requests: {ephemeral-storage: 1Gi}}"),
		"Guaranteed steps":     podOf(t, "tekton", "requests: {memory: 1Gi}", "requests: {}", steps, "limits: {memory: 4Gi, cpu: 1}"),
	} {
		written.Spec.InitContainers = nil
		written.Spec.Containers = slices.DeleteFunc(written.Spec.Containers, func(c corev1.Container) bool { return strings.HasPrefix(c.Name, "sidecar") })
		want, allowed := cluster.QOS(written), []string{"Probe"}
		if !strings.HasPrefix(name, string(want)) {
			t.Fatalf("%s is %s", name, want)
		}
		if want == corev1.PodQOSGuaranteed {
			allowed = append(allowed, "Probe, Requests", allSteps)
		}
		for _, steps := range allowed {
			spec := strings.Replace(allowing(steps), "pinnedRules: [", "pinnedRules: [{taskType: test, resource: memory, base: 100Mi}, ", 1)
			if pod, _ := admit(t, admission(t, spec, Objects{}), written); cluster.QOS(pod) != want {
				t.Errorf("%s with %s became %s", name, steps, cluster.QOS(pod))
			}
		}
	}
}

func TestTheProbeLeavesThePodAsItWas(t *testing.T) {
	a := admission(t, allowing("Probe"), Objects{})
	pod, _ := admit(t, a, podOf(t, "job", slices.Concat(annotating(evictableVolumes+": cache"),
		[]string{"    image:", "    terminationMessagePolicy: FallbackToLogsOnError\n    image:"})...))
	if got := pod.Annotations[evictableVolumes]; got != "cache,snug-tools" {
		t.Errorf("the autoscaler may evict %q", got)
	}
	if profile := pod.Spec.InitContainers[0].SecurityContext.SeccompProfile; profile != nil {
		t.Errorf("the init container has the seccomp profile %v", profile)
	}
	if e := only(t, ended(pod, harness.Exit{Code: 3, Message: "the end of the log"})); e.ProbeFailed || e.Message != "exit code 3: the end of the log" {
		t.Errorf("a failure with no report gives %+v", e)
	}
}

func TestNoProbeIsAddedThatCouldNotReport(t *testing.T) {
	a := admission(t, allowing("Probe"), Objects{})
	a.LiveAddress = ""
	if pod, note := admit(t, a, podOf(t, "job")); note.Engine.Probed || len(pod.Spec.InitContainers) > 0 || len(note.Engine.Withheld) != 1 {
		t.Errorf("it has the command %q, and the note %+v", pod.Spec.Containers[0].Command, note.Engine)
	}
}

func TestAPodThatMayNotPullSnugsImageGetsNoProbe(t *testing.T) {
	a := admission(t, allowing("Probe"), Objects{})
	a.PullSecrets = []corev1.LocalObjectReference{{Name: "registry"}}
	for name, tc := range map[string]struct {
		edits  []string
		probed bool
	}{
		"no secret":         {nil, false},
		"another secret":    {[]string{"spec:", "spec:\n  imagePullSecrets: [{name: other}]"}, false},
		"the same secret":   {[]string{"spec:", "spec:\n  imagePullSecrets: [{name: other}, {name: registry}]"}, true},
		"its author's word": {annotating(`snug.dev/probe: "true"`), true},
	} {
		if pod, note := admit(t, a, podOf(t, "job", tc.edits...)); note.Engine.Probed != tc.probed || (len(pod.Spec.InitContainers) > 0) != tc.probed {
			t.Errorf("%s: %s", name, pod.Annotations["snug.dev/reason"])
		}
	}
}

// A real shell runs the changed arguments behind an entrypoint, with a script in the probe's place.
func TestAShellInTheArgumentsNeedsNoEntrypoint(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"snug-probe": "#!/bin/sh\nuntil [ $1 = -- ]; do shift; done; shift; echo probed; exec \"$@\"", "exec.sh": protocol.ExecScriptText, ".command.run": "echo ran",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		entrypoint string
		args       []string
		want       string
	}{
		{`exec "$@"`, []string{"/bin/sh", "-ue", "-c", `echo "$0 $1"`, "it's", "a  b"}, "it's a  b"},
		{`exec "$@"`, []string{"sh", "-c", "echo ran"}, "ran"},
		{`exec $@`, []string{"/bin/sh", "-ue", dir + "/.command.run"}, "ran"},
		{`eval "$*"`, []string{"/bin/sh", "-ue", dir + "/.command.run"}, "ran"},
	} {
		written := podOf(t, "nextflow")
		written.Spec.Containers[0].Args = c.args
		pod, _ := admit(t, admission(t, allowing("Probe"), Objects{}), written)
		words := []string{"-c", c.entrypoint, "entrypoint"}
		for _, word := range pod.Spec.Containers[0].Args {
			words = append(words, strings.Replace(word, protocol.ToolsDir, dir, 1))
		}
		if out, err := exec.Command("sh", words...).CombinedOutput(); string(out) != "probed\n"+c.want+"\n" || pod.Spec.Containers[0].Command != nil {
			t.Errorf("%q printed %q: %v", words, out, err)
		}
	}
}

func TestArgumentsThatMayBeAProgramsOwnAreNoShell(t *testing.T) {
	for _, args := range []string{"bash lint.sh now", "sh -x lint.sh", "/bin/sh /bin/ls /bin/cat", "shell -c x"} {
		if startsAShell(strings.Fields(args)) {
			t.Errorf("%s is taken for a shell", args)
		}
	}
}
