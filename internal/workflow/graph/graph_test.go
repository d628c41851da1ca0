package graph

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"snug.dev/snug/api/v1alpha1"
)

func compile(t *testing.T, text string) (Graph, error) {
	t.Helper()
	spec := v1alpha1.WorkflowSpec{Templates: []v1alpha1.Template{{Name: "t"}}}
	if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	return Compile(&spec)
}

func TestErrorsNameTheFieldAndTheCure(t *testing.T) {
	const (
		single = "{name: a, template: t}"
		fanned = "{name: a, template: t, forEach: {count: 2}}"
		spread = fanned + ", {name: s, template: t, forEach: {itemOf: a, across: [p, q]}}"
	)
	follow := func(parents, each string) string {
		return "tasks: [" + parents + ", {name: b, template: t, forEach: {" + each + "}}]"
	}
	items := func(items string) string { return "tasks: [{name: a, template: t, forEach: {items: [" + items + "]}}]" }
	cases := map[string]struct{ spec, field, cure string }{
		"unknown template":       {"tasks: [{name: a, template: u}]", "spec.tasks[0].template", "add it to spec.templates"},
		"unknown dependency":     {"tasks: [{name: a, template: t, dependsOn: [z]}]", "spec.tasks[0].dependsOn[0]", "add it to spec.tasks"},
		"duplicate task":         {"tasks: [" + single + ", " + single + "]", "spec.tasks[1].name", "Duplicate"},
		"cycle through forEach":  {follow("{name: a, template: t, dependsOn: [b]}", "outputOf: a"), "spec.tasks[1].forEach.outputOf", "a -> b -> a"},
		"no workspace":           {follow(single, "outputOf: a"), "forEach.outputOf", "set spec.workspace"},
		"outputOf a fan-out":     {follow(fanned, "outputOf: a"), "forEach.outputOf", "use itemOf"},
		"itemOf a single task":   {follow(single, "itemOf: a"), "forEach.itemOf", "give it a forEach"},
		"groupOf without across": {follow(fanned, "groupOf: a"), "forEach.groupOf", "give it forEach.across"},
		"across twice":           {follow(spread, "itemOf: s, across: [r]"), "forEach.itemOf", "gather it with groupOf"},
		"across leads outside":   {follow(fanned, "itemOf: a, across: [..]"), "forEach.across[0]", "no slash"},
		"item leads outside":     {items("{name: ../x}"), "items[0].name", "no slash"},
		"duplicate item":         {items("{name: x}, {name: x}"), "items[1].name", "item 0 has the same name"},
		"negative input":         {items("{name: x, inputSize: -1}"), "items[0].inputSize", "must not be negative"},
		"fields that collide":    {items("{name: x, fields: {a-b: p, A_B: q}}"), "items[0].fields", "rename one"},
		"reserved variable":      {"templates: [{name: t, container: {env: [{name: SNUG_OUT}]}}]", "container.env[0].name", "choose another name"},
		"reserved path":          {"templates: [{name: t, container: {volumeMounts: [{mountPath: /a/../snug}]}}]", "mountPath", "choose another name"},
		"reserved label":         {"templates: [{name: t, labels: {snug.dev/task: x}}]", "spec.templates[0].labels", "choose another name"},
		"memory in thousandths":  {"templates: [{name: t, container: {resources: {limits: {memory: 512m}}}}]", "limits[memory]", "Mi or Gi"},
		"request above limit": {
			"templates: [{name: t, container: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}}]", "requests[cpu]", "raise the limit"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := compile(t, tc.spec)
			if err == nil || !strings.Contains(err.Error(), tc.field) || !strings.Contains(err.Error(), tc.cure) {
				t.Errorf("got %v, want %q and %q", err, tc.field, tc.cure)
			}
		})
	}
}

func TestItemsFollowTheirOriginThroughSpreadAndGather(t *testing.T) {
	g, err := compile(t, `tasks:
- {name: join, template: t, forEach: {groupOf: filter}}
- {name: filter, template: t, forEach: {itemOf: call}}
- {name: call, template: t, forEach: {itemOf: read, across: [chr1, chr2, chr3]}, dependsOn: [read]}
- {name: read, template: t, forEach: {items: [{name: s1}, {name: s2, fields: {tissue: skin}}]}}`)
	if err != nil {
		t.Fatal(err)
	}
	read, call, filter, join := g[0], g[1], g[2], g[3]
	if names := []string{read.Name, call.Name, filter.Name, join.Name}; !slices.Equal(names, []string{"read", "call", "filter", "join"}) {
		t.Fatalf("the order is %v", names)
	}
	if item, across := filter.Item(4); item.Name != "s2" || item.Fields["tissue"] != "skin" || across != "chr2" {
		t.Errorf("index 4 is %+v across %q", item, across)
	}
	if first, count := join.Counterpart(filter, 1); first != 3 || count != 3 {
		t.Errorf("s2 gathers %d items from %d on", count, first)
	}
	if first, count := call.Counterpart(read, 5); first != 1 || count != 1 || len(call.Barriers) > 0 {
		t.Errorf("s2/chr3 reads %d items from %d on, behind the barriers %v", count, first, call.Barriers)
	}
}
