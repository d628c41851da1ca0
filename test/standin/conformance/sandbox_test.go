package conformance

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// try defines a shell function that says whether a file can be made.
const try = `try() { touch $1 2>/dev/null && echo $1 yes || echo $1 no; }; `

func TestTheCommandIsProcessOneAndTheUserAskedFor(t *testing.T) {
	newSpace(t).prints(`
securityContext: {runAsUser: 1000, runAsGroup: 2000}
containers:
- name: main
  workingDir: /made/for/me
  args: ["echo $$$$ $$(id -u) $$(id -g) $PWD $$(hostname) >/dev/stdout; grep CapEff /proc/1/status"]`,
		"1 1000 2000 /made/for/me pod\nCapEff:\t0000000000000000\n")
}

func TestEnvironment(t *testing.T) {
	s := newSpace(t)
	s.kubectl("", "create", "configmap", "settings", "--from-literal=COLOUR=red")
	s.kubectl("", "create", "secret", "generic", "word", "--from-literal=key=$(C_COLOUR)")
	s.prints(`
containers:
- name: main
  command: [printf, '%s\n', $(JOINED), $(NOTE), $(WORD), $$(NOTE), $(PATH)]
  envFrom: [{prefix: C_, configMapRef: {name: settings}}]
  env:
  - {name: JOINED, value: $(C_COLOUR)-$(NOTE)}
  - {name: NOTE, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['example.com/note']"}}}
  - {name: WORD, valueFrom: {secretKeyRef: {name: word, key: key}}}`,
		"red-$(NOTE)\nzwölf $$\n$(C_COLOUR)\n$(NOTE)\n$(PATH)\n",
		func(pod *corev1.Pod) { pod.Annotations = map[string]string{"example.com/note": "zwölf $$"} })
}

func TestAMissingConfigMapHoldsAPodBack(t *testing.T) {
	s := newSpace(t)
	s.create(`
volumes:
- {name: late, configMap: {name: late, items: [{key: a, path: sub/a}]}}
- {name: self, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
containers:
- name: main
  args: ["cat /late/sub/a /self/name; echo; ` + try + `try /late/b"]
  volumeMounts: [{name: late, mountPath: /late}, {name: self, mountPath: /self}]`)
	s.awaitWaiting("ContainerCreating")
	s.kubectl("", "create", "configmap", "late", "--from-literal=a=hello ")
	s.awaitEnd()
	equal(s, "log", s.logs(), "hello pod\n/late/b no\n")
}

func TestASubPathIsPreparedAsItsContainerStarts(t *testing.T) {
	newSpace(t).prints(`
volumes: [{name: work, emptyDir: {}}]
initContainers:
- name: init
  args: ["mkdir /work/real /work/own; echo staged > /work/real/file; ln -s real /work/link"]
  volumeMounts: [{name: work, mountPath: /work}]
containers:
- name: main
  args: ["cat /all/own/file; `+try+`try /all/own/new; try /all/new; try /new; ls /all/real"]
  securityContext: {readOnlyRootFilesystem: true}
  volumeMounts:
  - {name: work, mountPath: /all/own, subPath: link}
  - {name: work, mountPath: /all, readOnly: true}`,
		"staged\n/all/own/new yes\n/all/new no\n/new no\nfile\nnew\n")
}

func TestASubPathCannotLeaveItsVolume(t *testing.T) {
	s := newSpace(t)
	s.create(`
volumes: [{name: work, emptyDir: {}}]
initContainers: [{name: init, args: [ln -s .. /work/out], volumeMounts: [{name: work, mountPath: /work}]}]
containers: [{name: main, args: ["true"], volumeMounts: [{name: work, mountPath: /work, subPath: out}]}]`)
	equal(s, "phase", s.awaitWaiting("CreateContainerConfigError").Status.Phase, corev1.PodPending)
}

func (s space) claim(mode string) {
	s.kubectl(`{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
		"spec": {"accessModes": ["`+mode+`"], "resources": {"requests": {"storage": "1Gi"}}}}`, "create", "-f", "-")
}

func withClaim(settings, script string) string {
	return settings + `
volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
containers:
- name: main
  args: ["` + try + script + `"]
  volumeMounts: [{name: data, mountPath: /data}, {name: data, mountPath: /sub, subPath: a/b}]`
}

func TestWhoMayWriteToADisk(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ security, want string }{
		"root":                    {"{}", "/data/f yes\n/sub/f yes\n/bin/f yes\n"},
		"another user":            {"{runAsUser: 1000}", "/data/f no\n/sub/f no\n/bin/f no\n"},
		"a user with the fsGroup": {"{runAsUser: 1000, fsGroup: 7}", "/data/f yes\n/sub/f yes\n/bin/f no\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			if !s.ours() {
				s.Skip("kind's volumes are open to everyone")
			}
			s.needRealUsers()
			s.claim("ReadWriteOnce")
			s.prints(withClaim("securityContext: "+c.security, "try /data/f; try /sub/f; try /bin/f"), c.want)
		})
	}
}

func TestAClaimKeepsItsDataAndItsNodeUntilDeleted(t *testing.T) {
	s := newSpace(t)
	s.claim("ReadWriteOnce")
	s.prints(withClaim("", "echo kept > /sub/file"), "")
	node := s.awaitEnd().Spec.NodeName
	s.kubectl("", "delete", "pod", "pod")

	s.prints(withClaim("", "cat /data/a/b/file"), "kept\n")
	s.kubectl("", "delete", "pod", "pod")

	s.create(withClaim(`affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:
  [{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [`+node+`]}]}]}}}`, "true"))
	s.await("the scheduler's refusal", func(pod *corev1.Pod) bool {
		return len(pod.Status.Conditions) == 1 && pod.Status.Conditions[0].Reason == corev1.PodReasonUnschedulable
	})

	volume := s.kubectl("", "get", "pvc", "data", "--output=jsonpath={.spec.volumeName}")
	s.kubectl("", "delete", "pod/pod", "pvc/data")
	s.eventually("the volume to go", func() bool {
		_, err := s.client.CoreV1().PersistentVolumes().Get(s.Context(), volume, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}
