package run

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/graph"
)

// setParameter replaces the parameter that gives the same variable. It reports whether there was one.
func (m *manifest) setParameter(name, value string) (declared bool) {
	spec := &m.workflow.Spec
	if spec.Parameters == nil {
		spec.Parameters = map[string]v1alpha1.Value{}
	}
	for key := range spec.Parameters {
		if graph.EnvSuffix(key) == graph.EnvSuffix(name) {
			name, declared = key, true
		}
	}
	spec.Parameters[name] = v1alpha1.Value(value)
	return declared
}

// itemsTarget returns the position of the task that is to take a sheet, and the fields of its own items.
func (m *manifest) itemsTarget(name string) (position int, fields []string, err error) {
	tasks := m.workflow.Spec.Tasks
	position = slices.IndexFunc(tasks, func(task v1alpha1.Task) bool { return task.Name == name })
	if position < 0 {
		return 0, nil, fmt.Errorf("%s has no task %q", m.source.file, name)
	}
	each := tasks[position].ForEach
	if each == nil {
		return position, nil, nil
	}
	if source := each.OutputOf + each.ItemOf + each.GroupOf; source != "" {
		return 0, nil, fmt.Errorf("the task %s takes its items from %s: give the sheet to the task that lists them", name, source)
	}
	for _, item := range each.Items {
		fields = slices.AppendSeq(fields, maps.Keys(item.Fields))
	}
	slices.Sort(fields)
	return position, slices.Compact(fields), nil
}

func (m *manifest) setItems(position int, s *sheet) {
	m.workflow.Spec.Tasks[position].ForEach = &v1alpha1.ForEach{Items: s.items}
	m.sheets[fmt.Sprintf("spec.tasks[%d].forEach.items", position)] = s
}

// fault places a problem in the sheet that a field came from, or else in the Workflow's file.
func (m *manifest) fault(path, problem string) error {
	list, rest, _ := strings.Cut(path, ".items[")
	number, within, _ := strings.Cut(rest, "]")
	s := m.sheets[list+".items"]
	if i, err := strconv.Atoi(number); err == nil && s != nil && i < len(s.lines) {
		return fmt.Errorf("%s: line %d: %s: %s", s.file, s.lines[i], strings.TrimPrefix(within, "."), problem)
	}
	return m.source.fault(path, problem)
}

// placed puts each complaint of graph.Compile or of the API server on a line, with its place.
// Any other error is returned as it is.
func placed(err error, fault func(path, problem string) error) error {
	const mostShown = 5
	var faults []error
	if all, ok := errors.AsType[utilerrors.Aggregate](err); ok {
		for _, one := range all.Errors() {
			if invalid, ok := errors.AsType[*field.Error](one); ok {
				faults = append(faults, fault(invalid.Field, invalid.ErrorBody()))
			}
		}
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil {
		causes := status.ErrStatus.Details.Causes
		for _, cause := range causes[:min(len(causes), mostShown)] {
			// The cause with no field only says that other rules were not checked.
			if cause.Field != "" && cause.Field != "<nil>" || len(causes) == 1 {
				faults = append(faults, fault(strings.TrimPrefix(cause.Field, "<nil>"), cause.Message))
			}
		}
	}
	if len(faults) == 0 {
		return err
	}
	return errors.Join(faults...)
}
