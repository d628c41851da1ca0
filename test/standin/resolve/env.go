package resolve

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Env returns the variables that a container's spec defines, over those of services.
func (s Source) Env(ctx context.Context, container *corev1.Container, services map[string]string) (map[string]string, error) {
	env := map[string]string{}
	maps.Copy(env, services)
	for _, from := range container.EnvFrom {
		data, err := s.envFrom(ctx, from)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env[from.Prefix+key] = string(value)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = Expand(variable.Value, env)
			continue
		}
		value, defined, err := s.valueFrom(ctx, variable.ValueFrom, container.Name)
		if err != nil {
			return nil, err
		}
		if defined {
			env[variable.Name] = value
		}
	}
	return env, nil
}

func (s Source) envFrom(ctx context.Context, from corev1.EnvFromSource) (map[string][]byte, error) {
	if ref := from.ConfigMapRef; ref != nil {
		return s.ConfigMap(ctx, ref.Name, ref.Optional)
	}
	return s.Secret(ctx, from.SecretRef.Name, from.SecretRef.Optional)
}

func (s Source) valueFrom(ctx context.Context, from *corev1.EnvVarSource, self string) (value string, defined bool, err error) {
	key := func(data map[string][]byte, key, owner string, optional *bool) (string, bool, error) {
		value, defined := data[key]
		if err == nil && !defined && !ptr.Deref(optional, false) {
			err = fmt.Errorf("couldn't find key %s in %s", key, owner)
		}
		return string(value), defined, err
	}
	var data map[string][]byte
	switch {
	case from.FieldRef != nil:
		value, err = s.Field(from.FieldRef.FieldPath)
	case from.ResourceFieldRef != nil:
		value, err = s.Resource(from.ResourceFieldRef, self)
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		data, err = s.ConfigMap(ctx, ref.Name, ref.Optional)
		return key(data, ref.Key, "ConfigMap "+ref.Name, ref.Optional)
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		data, err = s.Secret(ctx, ref.Name, ref.Optional)
		return key(data, ref.Key, "Secret "+ref.Name, ref.Optional)
	default:
		err = fmt.Errorf("the stand-in kubelet does not support the variable source %v", from)
	}
	return value, true, err
}

// Environ lays a container's variables over its image's, and those over a runtime's defaults.
func Environ(env map[string]string, image []string, hostname, home string) []string {
	all := map[string]string{
		"PATH":     "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		"HOSTNAME": hostname,
		"HOME":     home,
	}
	for _, variable := range image {
		name, value, _ := strings.Cut(variable, "=")
		all[name] = value
	}
	maps.Copy(all, env)
	var list []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		list = append(list, name+"="+all[name])
	}
	return list
}
