package engines

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"snug.dev/snug/test/harness"
)

// engine holds the files of one pipeline, which sorts five parts of synthetic records and merges them.
type engine struct {
	name string
	// setup is applied once in a namespace.
	setup []string
	// stages has the objects of a run. Each is created when the one before it has succeeded.
	stages string
	labels map[string]string
	// keepsMemory says that its pods cannot be held still, so that snug lowers only their CPU.
	keepsMemory bool
	// check, if there is one, looks at a namespace after runs in which no pod failed.
	check func(*pipeline)
}

// pipeline is an engine's pipeline in a namespace of its own.
type pipeline struct {
	*harness.Space
	engine  engine
	witness *witness
	// blanks are pairs of a blank in the engine's files and its text.
	blanks []string
	// lastListing is the pod that listed the outputs of the last run.
	lastListing types.UID
}

// settings are what differs between runs.
type settings struct{ lines, retries int }

type run struct {
	// outputs has the SHA-256 of every file.
	outputs string
	pods    []corev1.Pod
	// reserved adds up each pod's mean requests, with the engine's own containers and any retries.
	reserved reservation
}

func newPipeline(t *testing.T, e engine, labels map[string]string) *pipeline {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("SNUG_E2E_KUBECONFIG"))
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	p := &pipeline{Space: harness.NewSpace(t, config, labels), engine: e}
	p.witness = newWitness(p.Space)
	for _, file := range e.setup {
		for _, object := range p.read(file, settings{}) {
			// An engine's webhook may begin to answer a moment after its pod is ready.
			p.Eventually(func() error { return p.Client.Create(t.Context(), object) })
		}
	}
	return p
}

// read fills a file's blanks from the settings, and from more pairs of a blank and its text.
func (p *pipeline) read(file string, with settings, more ...string) []*unstructured.Unstructured {
	p.T.Helper()
	text, err := os.ReadFile(file)
	p.Must(err)
	fill := strings.NewReplacer(append(slices.Concat(p.blanks, more), "@LINES@", strconv.Itoa(with.lines), "@RETRIES@", strconv.Itoa(with.retries), "@NAMESPACE@", p.Name)...)
	var objects []*unstructured.Unstructured
	for document := range strings.SplitSeq(fill.Replace(string(text)), "\n---\n") {
		object := &unstructured.Unstructured{}
		p.Must(yaml.Unmarshal([]byte(document), object))
		objects = append(objects, object)
	}
	return objects
}

// run fails the test unless the pipeline succeeds.
func (p *pipeline) run(with settings) run {
	p.T.Helper()
	for _, stage := range p.read(p.engine.stages, with) {
		if p.engine.labels != nil {
			stage.SetLabels(p.engine.labels)
		}
		p.complete(stage)
	}
	listing := p.read("testdata/outputs.yaml", with)[0]
	p.complete(listing)
	ended := run{outputs: p.Log(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: listing.GetName(), Namespace: p.Name}}, "outputs")}
	p.Eventually(func() error {
		made, seen := p.witness.between(p.lastListing, listing.GetUID())
		if !seen {
			return errors.New("the watch is behind")
		}
		for _, l := range made {
			ended.pods, ended.reserved = append(ended.pods, *l.pod), ended.reserved.plus(l.mean(), 1)
		}
		return nil
	})
	p.lastListing = listing.GetUID()
	p.T.Logf("in %s, with %+v, %d pods reserved %s", p.Name, with, len(ended.pods), ended.reserved)
	return ended
}

// complete creates an object, and waits for it to succeed.
func (p *pipeline) complete(object *unstructured.Unstructured) {
	p.T.Helper()
	p.Eventually(func() error { return p.Client.Create(p.T.Context(), object) })
	p.EventuallyWithin(4, func() error {
		p.Must(p.Client.Get(p.T.Context(), client.ObjectKeyFromObject(object), object))
		var now struct{ Status status }
		text, err := object.MarshalJSON()
		p.Must(errors.Join(err, json.Unmarshal(text, &now)))
		if now.Status.succeeded() {
			return nil
		}
		err = fmt.Errorf("%s %s has not succeeded: %+v", object.GetKind(), object.GetName(), now.Status)
		if now.Status.failed() {
			p.T.Fatal(err)
		}
		return err
	})
}

// status is how any of the engines says that a run has ended.
type status struct {
	Phase, Message string
	Conditions     []condition
	// A driver's termination message is the end of its log.
	ContainerStatuses []struct {
		State struct{ Terminated struct{ Message string } }
	}
}

type condition struct{ Type, Status, Reason, Message string }

func (s status) has(kind, value string) bool {
	return slices.ContainsFunc(s.Conditions, func(c condition) bool { return c.Type == kind && c.Status == value })
}

func (s status) succeeded() bool {
	if s.Phase != "" { // A failed Argo Workflow is Completed too.
		return s.Phase == "Succeeded"
	}
	return s.has("Complete", "True") || s.has("Completed", "True") || s.has("Succeeded", "True")
}

func (s status) failed() bool {
	return s.Phase == "Failed" || s.Phase == "Error" || s.has("Failed", "True") || s.has("Succeeded", "False")
}
