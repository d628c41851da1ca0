// Command boundcrds tightens generated CRDs where markers cannot reach: inside
// the Kubernetes types that they embed.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const (
	maxItems = 256
	// The generated pattern admits quantities that Go cannot parse, such as 1e1.5, and
	// exponents that take minutes to compare. One such object would stop every watch.
	quantityPattern   = `^(\+|-)?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE](\+|-)?[0-9]{1,2})?$`
	maxQuantityLength = 40
	// Client-side "kubectl apply" copies an object into an annotation of at most this size.
	maxApplyBytes = 256 << 10
)

func main() {
	for _, path := range os.Args[1:] {
		if err := rewrite(path); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

func rewrite(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// A struct of its own keeps an empty status out of the file.
	var crd struct {
		APIVersion string                                       `json:"apiVersion"`
		Kind       string                                       `json:"kind"`
		Metadata   json.RawMessage                              `json:"metadata"`
		Spec       apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
	}
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		bound(version.Schema.OpenAPIV3Schema)
	}
	if data, err = json.Marshal(crd); err != nil {
		return err
	}
	if len(data) > maxApplyBytes {
		return fmt.Errorf("%d bytes is too large for kubectl apply", len(data))
	}
	if data, err = yaml.JSONToYAML(data); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func bound(schema *apiextensionsv1.JSONSchemaProps) {
	if schema.Type == "array" && schema.MaxItems == nil {
		schema.MaxItems = new(int64(maxItems))
	}
	if schema.XIntOrString && schema.Pattern != "" {
		schema.Pattern = quantityPattern
		schema.MaxLength = new(int64(maxQuantityLength))
	}
	for name, property := range schema.Properties {
		bound(&property)
		schema.Properties[name] = property
	}
	if schema.Items != nil {
		bound(schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		bound(schema.AdditionalProperties.Schema)
	}
}
