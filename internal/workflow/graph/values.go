package graph

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"snug.dev/snug/api/v1alpha1"
)

// maxFolderNameBytes is the longest name that common file systems allow.
const maxFolderNameBytes = 255

// EnvSuffix returns the form that a parameter's or a field's key takes in a variable's name.
func EnvSuffix(key string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(key))
}

// validateValues checks the parts of a spec that do not refer to each other.
func validateValues(spec *v1alpha1.WorkflowSpec) field.ErrorList {
	errs := validateEnvValues(spec.Parameters, field.NewPath("spec", "parameters"))
	if w := spec.Workspace; w != nil && w.Size != nil && w.Size.Sign() <= 0 {
		errs = append(errs, field.Invalid(field.NewPath("spec", "workspace", "size"), w.Size.String(), "must be above zero"))
	}
	for i := range spec.Templates {
		errs = append(errs, validateTemplate(&spec.Templates[i], templatesPath.Index(i))...)
	}
	for i, task := range spec.Tasks {
		errs = append(errs, validateSize(task.InputSize, tasksPath.Index(i).Child("inputSize"))...)
		if task.ForEach != nil {
			errs = append(errs, validateForEach(task.ForEach, tasksPath.Index(i).Child("forEach"))...)
		}
	}
	return errs
}

func validateForEach(each *v1alpha1.ForEach, at *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, value := range each.Across {
		errs = append(errs, validateFolderName(value, at.Child("across").Index(i))...)
	}
	first := make(map[string]int, len(each.Items))
	for i, item := range each.Items {
		at := at.Child("items").Index(i)
		if other, taken := first[item.Name]; taken {
			errs = append(errs, field.Invalid(at.Child("name"), item.Name,
				fmt.Sprintf("item %d has the same name: give each item its own", other)))
		}
		first[item.Name] = i
		errs = append(errs, validateFolderName(item.Name, at.Child("name"))...)
		errs = append(errs, validateEnvValues(item.Fields, at.Child("fields"))...)
		errs = append(errs, validateSize(item.InputSize, at.Child("inputSize"))...)
	}
	return errs
}

func validateFolderName(name string, at *field.Path) field.ErrorList {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") || len(name) > maxFolderNameBytes {
		return field.ErrorList{field.Invalid(at, name, `names a folder: use 1 to 255 bytes with no slash, and not "." or ".."`)}
	}
	return nil
}

func validateSize(size *resource.Quantity, at *field.Path) field.ErrorList {
	if size != nil && size.Sign() < 0 {
		return field.ErrorList{field.Invalid(at, size.String(), "must not be negative")}
	}
	return nil
}

func validateEnvValues(values map[string]v1alpha1.Value, at *field.Path) field.ErrorList {
	var errs field.ErrorList
	keyOf := make(map[string]string, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		suffix := EnvSuffix(key)
		switch other, taken := keyOf[suffix]; {
		case strings.Trim(suffix, "_") == "":
			errs = append(errs, field.Invalid(at, key, "names a variable: use at least one ASCII letter or digit"))
		case taken:
			errs = append(errs, field.Invalid(at, key, fmt.Sprintf("gives the same variable as %q: rename one of them", other)))
		case strings.ContainsRune(string(values[key]), 0):
			errs = append(errs, field.Forbidden(at.Key(key), "a variable cannot hold a NUL character: remove it"))
		}
		keyOf[suffix] = key
	}
	return errs
}

func validateTemplate(template *v1alpha1.Template, at *field.Path) field.ErrorList {
	errs := metavalidation.ValidateLabels(template.Labels, at.Child("labels"))
	reserved := func(at *field.Path, value, prefix string) {
		if strings.HasPrefix(value, prefix) {
			errs = append(errs, field.Invalid(at, value, "snug reserves "+prefix+"*: choose another name"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(template.Labels)) {
		reserved(at.Child("labels"), key, "snug.dev/")
	}
	for _, key := range slices.Sorted(maps.Keys(template.Annotations)) {
		reserved(at.Child("annotations"), key, "snug.dev/")
	}
	for i, volume := range template.Volumes {
		reserved(at.Child("volumes").Index(i).Child("name"), volume.Name, "snug-")
	}
	at = at.Child("container")
	for i, variable := range template.Container.Env {
		reserved(at.Child("env").Index(i).Child("name"), variable.Name, "SNUG_")
	}
	for i, mount := range template.Container.VolumeMounts {
		reserved(at.Child("volumeMounts").Index(i).Child("mountPath"), path.Join("/", mount.MountPath)+"/", "/snug/")
	}
	return append(errs, validateResources(template.Container.Resources, at.Child("resources"))...)
}

func validateResources(resources v1alpha1.Resources, at *field.Path) field.ErrorList {
	errs := slices.Concat(validateMemory(resources.Requests, at.Child("requests")), validateMemory(resources.Limits, at.Child("limits")))
	for _, name := range slices.Sorted(maps.Keys(resources.Requests)) {
		request, at := resources.Requests[name], at.Child("requests").Key(string(name))
		errs = append(errs, validateSize(&request, at)...)
		if limit, ok := resources.Limits[name]; ok && request.Cmp(limit) > 0 {
			errs = append(errs, field.Invalid(at, request.String(), "is above the limit: lower the request or raise the limit"))
		}
	}
	return errs
}

// validateMemory catches "512m" and "512", which Kubernetes takes for half a byte and for 512 bytes.
func validateMemory(list corev1.ResourceList, at *field.Path) field.ErrorList {
	if memory := list.Memory(); memory.Sign() > 0 && memory.CmpInt64(1_000_000) < 0 {
		return field.ErrorList{field.Invalid(at.Key("memory"), memory.String(), "is less than a megabyte: give a unit such as Mi or Gi")}
	}
	return nil
}
