package kubelet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/test/standin/images"
	"snug.dev/snug/test/standin/resolve"
	"snug.dev/snug/test/standin/sandbox"
	"snug.dev/snug/test/standin/shim"
)

const (
	errImagePull     = "ErrImagePull"
	imagePullBackOff = "ImagePullBackOff"

	apiServicePort = "443"

	// OOMKillAnnotation with the value "process" has only a pod's largest process killed
	// at the memory limit, as on cgroup v1.
	OOMKillAnnotation = "standin.snug.dev/oom-kill"
)

// start returns an error only if the container has to wait. One whose command cannot be
// run has started and failed.
func (w *worker) start(ctx context.Context, spec *corev1.Container) (*run, error) {
	image, err := w.image(ctx, spec)
	if err != nil {
		return nil, err
	}
	box, err := w.configure(ctx, spec, image)
	if err != nil {
		return nil, startError{"CreateContainerConfigError", err}
	}
	r, err := newRun(w.dir, spec, image, box.ReadOnlyRoot)
	if err != nil {
		return nil, err
	}
	r.begin(w.network, box, w.wake)
	if r.process != nil {
		go r.watchReadiness(ctx, w.network, w.wake)
	}
	return r, nil
}

func (w *worker) image(ctx context.Context, spec *corev1.Container) (images.Image, error) {
	store := w.kubelet.Images
	image, err := store.Get(spec.Image)
	switch missing := errors.Is(err, images.ErrNotLoaded); {
	case err != nil && !missing:
		return image, startError{"InvalidImageName", err}
	case missing && spec.ImagePullPolicy == corev1.PullNever:
		return image, startError{"ErrImageNeverPull", fmt.Errorf("image %q is not present with pull policy of Never", spec.Image)}
	case missing || spec.ImagePullPolicy == corev1.PullAlways:
		if err := store.Pull(ctx, spec.Image); err != nil {
			return image, startError{errImagePull, fmt.Errorf("failed to pull image %q: %w", spec.Image, err)}
		}
		return store.Get(spec.Image)
	}
	return image, nil
}

func (w *worker) configure(ctx context.Context, spec *corev1.Container, image images.Image) (sandbox.Spec, error) {
	passwd, _ := os.ReadFile(filepath.Join(image.Root, "etc", "passwd")) // An image need not have one.
	identity, err := resolve.Identify(w.pod, spec, image.Config.User, string(passwd))
	if err != nil {
		return sandbox.Spec{}, err
	}
	env, err := w.source().Env(ctx, spec, map[string]string{
		"KUBERNETES_SERVICE_HOST": w.kubelet.APIServiceIP,
		"KUBERNETES_SERVICE_PORT": apiServicePort,
	})
	if err != nil {
		return sandbox.Spec{}, err
	}
	mounts, err := w.volumes.Mounts(spec, env)
	if info, err := os.Lstat(image.Root + sandbox.SharedFolder); err == nil && info.IsDir() {
		mounts = append(mounts, sandbox.Mount{Source: image.Root + sandbox.SharedFolder, Target: sandbox.SharedFolder, ReadOnly: true})
	}
	hostname := cmp.Or(w.pod.Spec.Hostname, strings.TrimRight(w.pod.Name[:min(len(w.pod.Name), 63)], "-."))
	return sandbox.Spec{
		Process: shim.Process{
			Args:         resolve.Command(spec, image.Config, env),
			Env:          resolve.Environ(env, image.Config.Env, hostname, identity.Home),
			Dir:          cmp.Or(spec.WorkingDir, image.Config.WorkingDir, "/"),
			UID:          identity.UID,
			GID:          identity.GID,
			Groups:       identity.Groups,
			Capabilities: identity.Capabilities,
		},
		Hostname:     hostname,
		ReadOnlyRoot: spec.SecurityContext != nil && ptr.Deref(spec.SecurityContext.ReadOnlyRootFilesystem, false),
		Mounts:       mounts,
		Memory: sandbox.MemoryPolicy{
			LimitBytes:  spec.Resources.Limits.Memory().Value(),
			Folders:     []string{w.volumes.MemoryDir},
			KillLargest: w.pod.Annotations[OOMKillAnnotation] == "process",
		},
	}, err
}
