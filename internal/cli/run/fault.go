package run

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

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

// withPlaces puts each complaint of graph.Compile or of the API server on a line, with its place.
// Any other error is returned as it is.
func withPlaces(err error, fault func(path, problem string) error) error {
	const maxShown = 5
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
		for _, cause := range causes[:min(len(causes), maxShown)] {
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
