package volumes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/test/standin/resolve"
	"snug.dev/snug/test/standin/sandbox"
)

// Mounts returns a container's mounts. Call it as the container starts, since a subPath
// is whatever the earlier containers have made of it by then.
func (s *Set) Mounts(container *corev1.Container, env map[string]string) ([]sandbox.Mount, error) {
	var mounts []sandbox.Mount
	for _, spec := range container.VolumeMounts {
		from := s.ready[spec.Name]
		mount := sandbox.Mount{Source: from.path, Target: path.Join("/", spec.MountPath), ReadOnly: spec.ReadOnly || from.readOnly}
		if sub := spec.SubPath + resolve.Expand(spec.SubPathExpr, env); sub != "" {
			var err error
			if mount.Source, err = prepareSubPath(from.path, sub); err != nil {
				return nil, fmt.Errorf("failed to prepare subPath for volumeMount %q of container %q: %w", spec.Name, container.Name, err)
			}
		}
		mounts = append(mounts, mount)
	}
	return mounts, nil
}

// prepareSubPath makes missing folders as the kubelet does: as its own, with the mode of the
// volume's root. It refuses a path that leaves the volume, also by a link.
func prepareSubPath(volume, sub string) (string, error) {
	root, err := os.OpenRoot(volume)
	if err != nil {
		return "", err
	}
	defer root.Close()
	top, err := root.Stat(".")
	if err != nil {
		return "", err
	}
	var walked string
	for part := range strings.SplitSeq(path.Clean(sub), "/") {
		walked = path.Join(walked, part)
		if err = root.Mkdir(walked, 0o700); err == nil {
			err = root.Chmod(walked, top.Mode())
		} else if errors.Is(err, fs.ErrExist) {
			_, err = root.Stat(walked)
		}
		if err != nil {
			return "", err
		}
	}
	return filepath.Join(volume, walked), nil
}
