package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	strictjson "sigs.k8s.io/json"
)

// document is one object of a manifest file, as it was written.
type document struct {
	file string
	text []byte
}

// fault is a problem with the field at a path such as "spec.tasks[2].template".
func (d document) fault(path, problem string) error {
	if path != "" {
		problem = path + ": " + problem
	}
	return fmt.Errorf("%s: line %d: %s", d.file, d.lineOf(path), problem)
}

// lineOf returns the line of a field, or of its nearest parent that was written.
func (d document) lineOf(path string) int {
	var root yaml.Node
	if yaml.Unmarshal(d.text, &root) != nil || len(root.Content) == 0 {
		return 1
	}
	node := root.Content[0]
	line := node.Line
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		label, value := child(node, step)
		if value == nil {
			break
		}
		line, node = label.Line, value
	}
	return line
}

func child(node *yaml.Node, step string) (label, value *yaml.Node) {
	if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && 0 <= i && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

// decode refuses unknown fields and values of the wrong type, as the API server does.
func decode[T any](d document, data []byte) (*T, error) {
	var object T
	if decodeStrictly(data, &object) == nil {
		return &object, nil
	}
	path, err := locateFailure("", data, func(data []byte) error { return decodeStrictly(data, new(T)) })
	return nil, d.fault(strings.TrimPrefix(path, "."), describeDecodeError(err))
}

var errUnknownField = errors.New("there is no such field: check its spelling, letter case and indentation")

func decodeStrictly[T any](data []byte, into *T) error {
	unknown, err := strictjson.UnmarshalStrict(data, into)
	if err == nil && len(unknown) > 0 {
		return errUnknownField
	}
	return err
}

// locateFailure narrows a value that fails a check down to the innermost part that fails it alone.
// The decoder's own errors give no index in a list, and no place at all for a bad quantity.
func locateFailure(path string, value []byte, check func([]byte) error) (string, error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) == nil && check([]byte("{}")) == nil {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			quoted, _ := json.Marshal(key) // A string always has a JSON form.
			alone := func(part []byte) error { return check(fmt.Appendf(nil, "{%s:%s}", quoted, part)) }
			if alone(fields[key]) != nil {
				return locateFailure(path+"."+key, fields[key], alone)
			}
		}
	}
	var elements []json.RawMessage
	if json.Unmarshal(value, &elements) == nil && check([]byte("[]")) == nil {
		alone := func(part []byte) error { return check(fmt.Appendf(nil, "[%s]", part)) }
		for i, element := range elements {
			if alone(element) != nil {
				return locateFailure(fmt.Sprintf("%s[%d]", path, i), element, alone)
			}
		}
	}
	return path, check(value)
}

func describeDecodeError(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, resource.ErrFormatWrong), errors.Is(err, resource.ErrSuffix), errors.Is(err, resource.ErrNumeric):
		return "must be a quantity, such as 512Mi, 2Gi or 500m"
	case !ok:
		return err.Error()
	}
	switch mismatch.Type.Kind() {
	case reflect.String:
		return "must be text: put it in quotes"
	case reflect.Slice:
		return "must be a list, such as [a, b]"
	case reflect.Struct, reflect.Map:
		return "must be a set of fields, such as {name: value}"
	case reflect.Bool:
		return "must be true or false"
	default:
		return "must be a whole number that fits " + mismatch.Type.String()
	}
}
