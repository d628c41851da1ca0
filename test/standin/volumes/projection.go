package volumes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/test/standin/resolve"
)

type file struct {
	path    string
	content []byte
	mode    *int32
}

// asProjection restates a volume of API objects as a projected one, and gives nil for any other.
func asProjection(spec corev1.Volume) *corev1.ProjectedVolumeSource {
	only := func(mode *int32, source corev1.VolumeProjection) *corev1.ProjectedVolumeSource {
		return &corev1.ProjectedVolumeSource{DefaultMode: mode, Sources: []corev1.VolumeProjection{source}}
	}
	if v := spec.ConfigMap; v != nil {
		return only(v.DefaultMode, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: v.LocalObjectReference, Items: v.Items, Optional: v.Optional,
		}})
	}
	if v := spec.Secret; v != nil {
		return only(v.DefaultMode, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: v.SecretName}, Items: v.Items, Optional: v.Optional,
		}})
	}
	if v := spec.DownwardAPI; v != nil {
		return only(v.DefaultMode, corev1.VolumeProjection{DownwardAPI: &corev1.DownwardAPIProjection{Items: v.Items}})
	}
	return spec.Projected
}

func project(ctx context.Context, source resolve.Source, spec *corev1.ProjectedVolumeSource, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, projection := range spec.Sources {
		files, err := filesOf(ctx, source, projection)
		if err != nil {
			return err
		}
		for _, f := range files {
			path := filepath.Join(dir, f.path)
			mode := fs.FileMode(ptr.Deref(cmp.Or(f.mode, spec.DefaultMode), 0o644)) & fs.ModePerm
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			if err := replace(path, f.content, mode); err != nil {
				return err
			}
		}
	}
	return applyFSGroup(source.Pod, dir)
}

// replace never shows a reader half a file. It does not wait for the disk, as renameio would.
func replace(path string, content []byte, mode fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(path), "..draft")
	if err := errors.Join(os.WriteFile(draft, content, 0o600), os.Chmod(draft, mode)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func filesOf(ctx context.Context, source resolve.Source, p corev1.VolumeProjection) ([]file, error) {
	switch {
	case p.ConfigMap != nil:
		data, err := source.ConfigMap(ctx, p.ConfigMap.Name, p.ConfigMap.Optional)
		if err != nil {
			return nil, err
		}
		return selectKeys(data, p.ConfigMap.Items, p.ConfigMap.Optional)
	case p.Secret != nil:
		data, err := source.Secret(ctx, p.Secret.Name, p.Secret.Optional)
		if err != nil {
			return nil, err
		}
		return selectKeys(data, p.Secret.Items, p.Secret.Optional)
	case p.DownwardAPI != nil:
		return downwardFiles(source, p.DownwardAPI.Items)
	case p.ServiceAccountToken != nil:
		return tokenFile(ctx, source, p.ServiceAccountToken)
	}
	return nil, errors.New("the stand-in kubelet does not support this kind of projection")
}

func selectKeys(data map[string][]byte, items []corev1.KeyToPath, optional *bool) ([]file, error) {
	var files []file
	if len(items) == 0 {
		for key, content := range data {
			files = append(files, file{path: key, content: content})
		}
	}
	for _, item := range items {
		if content, ok := data[item.Key]; ok {
			files = append(files, file{path: item.Path, content: content, mode: item.Mode})
		} else if !ptr.Deref(optional, false) {
			return nil, fmt.Errorf("references non-existent key: %s", item.Key)
		}
	}
	return files, nil
}

func downwardFiles(source resolve.Source, items []corev1.DownwardAPIVolumeFile) ([]file, error) {
	var files []file
	for _, item := range items {
		var value string
		var err error
		if item.FieldRef != nil {
			value, err = source.Field(item.FieldRef.FieldPath)
		} else {
			value, err = source.Resource(item.ResourceFieldRef, "")
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: item.Path, content: []byte(value), mode: item.Mode})
	}
	return files, nil
}

func tokenFile(ctx context.Context, source resolve.Source, spec *corev1.ServiceAccountTokenProjection) ([]file, error) {
	pod := source.Pod
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: spec.ExpirationSeconds,
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
	}}
	if spec.Audience != "" {
		request.Spec.Audiences = []string{spec.Audience}
	}
	granted, err := source.Client.CoreV1().ServiceAccounts(pod.Namespace).
		CreateToken(ctx, pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return []file{{path: spec.Path, content: []byte(granted.Status.Token)}}, nil
}
