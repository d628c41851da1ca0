package run

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/table"
)

const (
	// An API server takes 3 MiB at most, but a file also has comments and indentation.
	maxFileBytes = 16 << 20
	maxDocuments = 100
)

// manifest is what a file asks for.
type manifest struct {
	workflow *v1alpha1.Workflow
	source   document
	ruleSets []ruleSet
	// sheets says where items came from, by the path of their list.
	sheets map[string]*sheet
}

// ruleSet is untyped, so that applying it touches only the fields that its file sets.
type ruleSet struct {
	object *unstructured.Unstructured
	source document
}

// parseManifest reads one Workflow and any rule sets, from YAML or JSON.
func parseManifest(file string, content []byte) (*manifest, error) {
	documents, err := splitDocuments(file, content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	m := &manifest{sheets: map[string]*sheet{}}
	for _, d := range documents {
		if err := m.add(d); err != nil {
			return nil, err
		}
	}
	if m.workflow == nil {
		return nil, fmt.Errorf("%s holds no Workflow", file)
	}
	return m, nil
}

func splitDocuments(file string, content []byte) ([]document, error) {
	text, err := table.ReadAll(table.Decode(bytes.NewReader(content)))
	if err != nil {
		return nil, err
	}
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	var documents []document
	for linesBefore := 0; len(documents) <= maxDocuments; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, fmt.Errorf("after line %d: %w", linesBefore+1, err)
		}
		// Blank lines take the place of what came before, so that parsers count lines as an editor does.
		text = append(bytes.Repeat([]byte("\n"), linesBefore), text...)
		documents, linesBefore = append(documents, document{file, text}), bytes.Count(text, []byte("\n"))+1
	}
	return nil, fmt.Errorf("it holds more than the limit of %d documents", maxDocuments)
}

func (m *manifest) add(d document) error {
	data, err := yaml.YAMLToJSONStrict(d.text)
	if err != nil {
		return fmt.Errorf("%s: %w", d.file, err)
	}
	var kind *metav1.TypeMeta
	switch err := json.Unmarshal(data, &kind); {
	case err != nil:
		return d.fault("", "expected a Workflow, with apiVersion, kind, metadata and spec")
	case kind == nil:
		return nil
	case kind.Kind == "":
		return d.fault("kind", "is missing: write kind: Workflow")
	case kind.Kind != "Workflow" && strings.EqualFold(kind.Kind, "Workflow"):
		return d.fault("kind", fmt.Sprintf("must be Workflow, not %q", kind.Kind))
	case kind.Kind != "Workflow" && kind.Kind != "EstimationRuleSet":
		return d.fault("kind", fmt.Sprintf("only a Workflow and EstimationRuleSets can be run, not %q: apply it with kubectl from another file", kind.Kind))
	case kind.APIVersion != v1alpha1.GroupVersion.String():
		return d.fault("apiVersion", fmt.Sprintf("must be %s, not %q", v1alpha1.GroupVersion, kind.APIVersion))
	case kind.Kind == "Workflow":
		return m.addWorkflow(d, data)
	}
	return m.addRuleSet(d, data)
}

// addWorkflow keeps only what describes a new run, so that the output of kubectl get can be run again.
func (m *manifest) addWorkflow(d document, data []byte) error {
	if m.workflow != nil {
		return d.fault("kind", "this is a second Workflow: give each a file of its own")
	}
	written, err := decode[v1alpha1.Workflow](d, data)
	if err != nil {
		return err
	}
	if written.Spec.Application == "" {
		return d.fault("spec.application", "is missing: name the pipeline, so that its runs share what is learned")
	}
	// The API server would complain twice, and of a name with a suffix that the user never wrote.
	if written.Name != "" && len(validation.IsDNS1123Subdomain(written.Name)) > 0 {
		return d.fault("metadata.name", fmt.Sprintf("%q must be up to 253 lower-case letters, digits, hyphens and dots, with a letter or digit at each end", written.Name))
	}
	m.source, m.workflow = d, &v1alpha1.Workflow{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: cmp.Or(written.GenerateName, cmp.Or(written.Name, written.Spec.Application)+"-"),
			Namespace:    written.Namespace, Labels: written.Labels, Annotations: ownAnnotations(written.Annotations),
		},
		Spec: written.Spec,
	}
	m.workflow.Spec.RetryRound = 0
	return nil
}

func (m *manifest) addRuleSet(d document, data []byte) error {
	written, err := decode[v1alpha1.EstimationRuleSet](d, data)
	if err != nil {
		return err
	}
	if written.Name == "" {
		return d.fault("metadata.name", "is missing: name the rule set after its application")
	}
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(data); err != nil {
		return d.fault("", err.Error())
	}
	delete(object.Object, "metadata")
	delete(object.Object, "status")
	object.SetName(written.Name)
	object.SetNamespace(written.Namespace)
	object.SetLabels(written.Labels)
	object.SetAnnotations(ownAnnotations(written.Annotations))
	m.ruleSets = append(m.ruleSets, ruleSet{object, d})
	return nil
}

func ownAnnotations(annotations map[string]string) map[string]string {
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return key == v1alpha1.AnnotationStarted || key == corev1.LastAppliedConfigAnnotation
	})
	return annotations
}
