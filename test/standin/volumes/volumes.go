// Package volumes prepares a pod's volumes as folders on the host.
package volumes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/utils/ptr"

	"snug.dev/snug/test/standin/resolve"
	"snug.dev/snug/test/standin/sandbox"
)

// Set is the volumes of one pod.
type Set struct {
	// Dir and MemoryDir are the pod's own folders, on disk and in memory.
	Dir, MemoryDir string
	// PersistentDir holds a folder for each PersistentVolume, named after it.
	PersistentDir string

	ready map[string]volume
}

type volume struct {
	path     string
	readOnly bool
}

// Prepare sets up every volume that is not ready yet. It can be called again after an error.
func (s *Set) Prepare(ctx context.Context, source resolve.Source) error {
	if s.ready == nil {
		s.ready = map[string]volume{}
	}
	for _, spec := range source.Pod.Spec.Volumes {
		if _, ok := s.ready[spec.Name]; ok {
			continue
		}
		prepared, err := s.prepare(ctx, source, spec)
		if err != nil {
			return fmt.Errorf("MountVolume.SetUp failed for volume %q : %w", spec.Name, err)
		}
		s.ready[spec.Name] = prepared
	}
	return nil
}

// Refresh writes the files of projected volumes again, from what their sources now hold.
func (s *Set) Refresh(ctx context.Context, source resolve.Source) error {
	var errs []error
	for _, spec := range source.Pod.Spec.Volumes {
		if projected := asProjection(spec); projected != nil {
			errs = append(errs, project(ctx, source, projected, s.ready[spec.Name].path))
		}
	}
	return errors.Join(errs...)
}

// Usage returns the space that a volume's files take.
func (s *Set) Usage(name string) int64 { return sandbox.DiskUsage(s.ready[name].path) }

// Remove deletes the volumes that end with the pod.
func (s *Set) Remove() error {
	return errors.Join(sandbox.RemoveAll(s.Dir), sandbox.RemoveAll(s.MemoryDir))
}

func (s *Set) prepare(ctx context.Context, source resolve.Source, spec corev1.Volume) (volume, error) {
	path := filepath.Join(s.Dir, spec.Name)
	switch projected := asProjection(spec); {
	case projected != nil:
		return volume{path: path, readOnly: true}, project(ctx, source, projected, path)
	case spec.EmptyDir != nil:
		if spec.EmptyDir.Medium == corev1.StorageMediumMemory {
			path = filepath.Join(s.MemoryDir, spec.Name)
		}
		if err := errors.Join(os.MkdirAll(path, 0o700), os.Chmod(path, 0o777)); err != nil {
			return volume{}, err
		}
		return volume{path: path}, applyFSGroup(source.Pod, path)
	case spec.PersistentVolumeClaim != nil:
		return s.claim(ctx, source, spec.PersistentVolumeClaim.ClaimName, spec.PersistentVolumeClaim.ReadOnly)
	case spec.Ephemeral != nil:
		return s.claim(ctx, source, ephemeral.VolumeClaimName(source.Pod, &spec), false)
	}
	return volume{}, errors.New("the stand-in kubelet does not support this kind of volume")
}

func (s *Set) claim(ctx context.Context, source resolve.Source, name string, readOnly bool) (volume, error) {
	core := source.Client.CoreV1()
	claim, err := core.PersistentVolumeClaims(source.Pod.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return volume{}, err
	}
	if claim.Spec.VolumeName == "" {
		return volume{}, fmt.Errorf("PVC %s is not bound", name)
	}
	bound, err := core.PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err != nil {
		return volume{}, err
	}
	prepared := volume{path: filepath.Join(s.PersistentDir, bound.Name), readOnly: readOnly}
	if err := os.MkdirAll(prepared.path, 0o755); err != nil || readOnly || bound.Spec.Local == nil {
		return prepared, err
	}
	return prepared, applyFSGroup(source.Pod, prepared.path)
}

// applyFSGroup gives a tree to the pod's fsGroup, and lets that group read and write it.
func applyFSGroup(pod *corev1.Pod, root string) error {
	security := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	if security.FSGroup == nil {
		return nil
	}
	const folderBits = fs.ModeSetgid | 0o770
	gid := int(*security.FSGroup)
	onMismatch := ptr.Deref(security.FSGroupChangePolicy, "") == corev1.FSGroupChangeOnRootMismatch
	return filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil, info.Mode()&fs.ModeSymlink != 0:
		case path == root && onMismatch && info.Mode()&folderBits == folderBits && ownedBy(info, gid):
			return filepath.SkipAll
		case info.IsDir():
			err = sandbox.SetAccess(path, -1, gid, info.Mode()|folderBits)
		default:
			err = sandbox.SetAccess(path, -1, gid, info.Mode()|0o660)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // Other pods may be using the volume.
		}
		return err
	})
}

func ownedBy(info fs.FileInfo, gid int) bool {
	return !sandbox.Privileged() || int(info.Sys().(*syscall.Stat_t).Gid) == gid
}
