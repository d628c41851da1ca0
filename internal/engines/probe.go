package engines

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/pods"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/sizing"
)

// evictableVolumes lists the local volumes that need not keep the cluster autoscaler from removing a pod's node.
const evictableVolumes = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"

// addProbe has the probe watch the working container's command.
func (s *coveredPod) addProbe(pod *corev1.Pod) {
	container := pods.ContainerNamed(pod, s.task.Containers[0])
	probe := []string{protocol.Probe, protocol.Watch}
	if path := container.TerminationMessagePath; path != "" && path != protocol.ReportFile {
		probe = append(probe, protocol.ReportFlag, pods.Escape(path))
	}
	for _, path := range s.task.Staged {
		probe = append(probe, protocol.InputFlag, pods.Escape(path))
	}
	if probe = append(probe, pods.ReportLive(pod, container, s.LiveAddress)...); s.note.Resize != nil && s.note.Resize.Holdable {
		probe = append(probe, pods.HoldFlags(s.note.Declared)...)
	}
	if words := slices.Concat(s.place.before, probe, []string{"--"}, s.place.after); s.place.inArgs {
		container.Args = words
	} else {
		container.Command = words
	}

	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, evictableVolumes, strings.TrimPrefix(pod.Annotations[evictableVolumes]+","+pods.ToolsVolume, ","))
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{
		Name: pods.ToolsVolume, MountPath: protocol.ToolsDir, ReadOnly: true,
	})
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
		Name: pods.ToolsVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
	})
	pod.Spec.InitContainers = append(pod.Spec.InitContainers, s.installer(pod, container))
	s.note.Engine.Probed = true
}

// place is where the probe goes: between before and after, in the command or else in the args.
type place struct {
	before, after []string
	inArgs        bool
}

func (s *coveredPod) placeIn(container *corev1.Container) (place, *obstacle) {
	switch listed, known := listedEntrypoint(container, s.coverage.Entrypoints); {
	case s.task.Wrapper != nil:
		own, ok := s.task.Wrapper(container.Command)
		if !ok {
			return place{}, &obstacle{reason: fmt.Sprintf("the command does not have the form that %s usually gives it", s.task.Engine)}
		}
		return place{before: container.Command[:own], after: container.Command[own:]}, nil
	case len(container.Command) > 0:
		return place{after: container.Command}, nil
	case known:
		return place{after: listed}, nil
	case startsAShell(container.Args):
		// Whatever the image's entrypoint is, it is still asked to start that shell. No word
		// that is added needs quotes, since some entrypoints split their arguments again.
		return place{before: []string{container.Args[0], protocol.ExecScript}, after: container.Args, inArgs: true}, nil
	}
	unknown := &obstacle{
		fmt.Sprintf("the container has no command, and spec.pods.entrypoints does not say what the image %.200s runs", container.Image),
		"list the image's entrypoint in the rule set's pods.entrypoints, or name the image by its digest",
	}
	if s.LookedUp == nil || !s.may(v1alpha1.StepProbe) {
		return place{}, unknown
	}
	s.note.Engine.LookUp = &pods.Image{Name: container.Image, PullSecrets: s.pod.Spec.ImagePullSecrets}
	entrypoint, err := s.LookedUp(*s.note.Engine.LookUp)
	if err != nil {
		unknown.reason += ", and " + err.Error()
		return place{}, unknown
	}
	if words, ok := beforeArgs(container, entrypoint); ok {
		return place{after: words}, nil
	}
	return place{}, &obstacle{"neither the container nor its image has a command", "give the container a command"}
}

// shellCommand is a shell with -c, or one that is given by its path and has options. Less could be a program's own arguments.
var shellCommand = regexp.MustCompile(`^((ba|da|a)?sh( -[a-z]+| pipefail)* -[a-z]*c|(/usr)?/bin/(ba|da|a)?sh -[a-z]+) `)

func startsAShell(args []string) bool {
	return len(args) >= 3 && shellCommand.MatchString(strings.Join(args, " "))
}

func listedEntrypoint(container *corev1.Container, entrypoints []v1alpha1.Entrypoint) (words []string, known bool) {
	for _, entrypoint := range entrypoints {
		if prefix, wild := strings.CutSuffix(entrypoint.Image, "*"); container.Image == entrypoint.Image || wild && strings.HasPrefix(container.Image, prefix) {
			return beforeArgs(container, entrypoint)
		}
	}
	return nil, false
}

// beforeArgs returns what an image puts before the container's args. It reports false if that leaves nothing to run.
func beforeArgs(container *corev1.Container, entrypoint v1alpha1.Entrypoint) (escaped []string, ok bool) {
	words := entrypoint.Command
	if len(container.Args) == 0 {
		words = slices.Concat(words, entrypoint.Args)
	}
	for _, word := range words {
		escaped = append(escaped, pods.Escape(word))
	}
	return escaped, len(words)+len(container.Args) > 0
}

// placeProbe finds the probe's place, or says what keeps it out of the pod.
func (s *coveredPod) placeProbe() (o *obstacle) {
	spec, container := &s.pod.Spec, pods.ContainerNamed(s.pod, s.task.Containers[0])
	if ptr.Deref(spec.OS, corev1.PodOS{}).Name == corev1.Windows || spec.NodeSelector[corev1.LabelOSStable] == string(corev1.Windows) {
		return &obstacle{reason: "the probe runs only on Linux"}
	}
	isStage := func(c corev1.Container) bool { return c.Name == v1alpha1.StageContainer }
	if slices.ContainsFunc(spec.InitContainers, isStage) || slices.ContainsFunc(spec.Containers, isStage) ||
		slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == pods.ToolsVolume || v.Name == pods.LiveVolume }) {
		return &obstacle{fmt.Sprintf("the pod already uses the name %s or %s", v1alpha1.StageContainer, pods.ToolsVolume), "rename that container or volume"}
	}
	for _, mount := range container.VolumeMounts {
		at, tools := strings.TrimRight(mount.MountPath, "/")+"/", protocol.ToolsDir+"/"
		if strings.HasPrefix(tools, at) || strings.HasPrefix(at, tools) || strings.HasPrefix(at, protocol.TokenDir+"/") {
			return &obstacle{fmt.Sprintf("the volume %s is mounted in the way of %s", mount.Name, protocol.ToolsDir), "mount that volume at another path"}
		}
	}
	s.place, o = s.placeIn(container)
	return o
}

// installer is the init container that copies the probe into the pod.
func (s *coveredPod) installer(pod *corev1.Pod, working *corev1.Container) corev1.Container {
	container := corev1.Container{
		Name: v1alpha1.StageContainer, Image: s.Image, ImagePullPolicy: corev1.PullIfNotPresent,
		Command:         []string{protocol.ImageProbe, protocol.Install},
		VolumeMounts:    []corev1.VolumeMount{{Name: pods.ToolsVolume, MountPath: protocol.ToolsDir}},
		SecurityContext: pods.HelperSecurity(working.SecurityContext),
	}
	if security := s.pod.Spec.SecurityContext; security != nil && ptr.Equal(security.RunAsUser, new(int64(0))) {
		container.SecurityContext.RunAsNonRoot = new(false)
	}
	// With no resources the pod stays BestEffort, and with pod-level ones the container shares those.
	if grant := cluster.GrantOf(working.Resources, 0); cluster.QOS(pod) != corev1.PodQOSBestEffort && pod.Spec.Resources == nil {
		helper := s.Namespace.limits.Helper(grant)
		// Kueue has yet to charge such a pod, and its queue may cover only the resources that it declared.
		if ManagedByKueue(pod) && grant.CPU.Request == 0 {
			helper.CPU = sizing.Share{}
		}
		if ManagedByKueue(pod) && grant.Memory.Request == 0 {
			helper.Memory = sizing.Share{}
		}
		container.Resources = cluster.Apply(helper, corev1.ResourceRequirements{})
	}
	return container
}
