// Package harness is what tests on a real API server share: a namespace of
// their own, ways to wait, and the statuses that a kubelet would write.
package harness

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/scheme"
)

// Without a logger, controller-runtime's client prints a stack trace after 30 seconds.
func init() { log.SetLogger(logr.Discard()) }

// Slowdown stretches every allowance of time, for a node that is emulated.
var Slowdown = slowdown(os.Getenv("SNUG_E2E_SLOWDOWN"))

// timeout only ends a test that would otherwise hang. No test asserts a speed with it.
var timeout = time.Duration(Slowdown) * 3 * time.Minute

func slowdown(setting string) int {
	factor, err := strconv.Atoi(cmp.Or(setting, "1"))
	if err != nil || factor < 1 {
		panic(fmt.Sprintf("SNUG_E2E_SLOWDOWN is %q, but must be a whole number from 1 up", setting))
	}
	return factor
}

// ManyAtOnce is for a TestMain whose tests mostly wait, so that more can run than there are cores. -parallel still overrides it.
func ManyAtOnce() {
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
}

// Space is a namespace that belongs to one test. Its methods fail the test on any error.
type Space struct {
	T      testing.TB
	Name   string
	Config *rest.Config
	// Client puts objects in the namespace.
	Client client.Client
	// Cluster reaches every namespace.
	Cluster client.Client
}

// NewSpace makes a namespace with the given labels, and deletes it when the test has passed.
func NewSpace(t testing.TB, config *rest.Config, labels map[string]string) *Space {
	t.Helper()
	s := &Space{T: t, Config: config}
	c, err := client.New(config, client.Options{Scheme: scheme.New(), FieldValidation: metav1.FieldValidationStrict})
	s.Must(err)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-", Labels: labels}}
	s.Must(c.Create(t.Context(), namespace))
	s.Name, s.Client, s.Cluster = namespace.Name, client.NewNamespacedClient(c, namespace.Name), c
	// Pods need it, and a cluster's own controller may be slow or absent.
	s.Must(client.IgnoreAlreadyExists(s.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}})))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("namespace %s is kept", s.Name)
		} else if err := c.Delete(context.Background(), namespace); client.IgnoreNotFound(err) != nil {
			t.Error(err)
		}
	})
	return s
}

// Must fails the test if err is not nil.
func (s *Space) Must(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}

// TryCreate creates the objects of a YAML manifest, and returns the first refusal.
func (s *Space) TryCreate(manifest string) error {
	s.T.Helper()
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifest)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		s.Must(err)
		object := &unstructured.Unstructured{}
		s.Must(yaml.Unmarshal(document, object))
		if err := s.Client.Create(s.T.Context(), object); err != nil {
			return err
		}
	}
}

// Create creates the objects of a YAML manifest.
func (s *Space) Create(manifest string) {
	s.T.Helper()
	s.Must(s.TryCreate(manifest))
}

// Start creates a Workflow from its name and the YAML of its spec.
func (s *Space) Start(name, spec string) {
	s.T.Helper()
	s.Create(Manifest("Workflow", name, spec))
}

// Manifest writes one of snug's resources around the YAML of its spec.
func Manifest(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec:\n  %s\n",
		v1alpha1.GroupVersion, kind, name, strings.ReplaceAll(spec, "\n", "\n  "))
}

// Eventually waits until check returns nil.
func (s *Space) Eventually(check func() error) {
	s.T.Helper()
	s.EventuallyWithin(1, check)
}

// EventuallyWithin waits so many times as long as Eventually does.
func (s *Space) EventuallyWithin(times int, check func() error) {
	s.T.Helper()
	pause := 10 * time.Millisecond
	for deadline := time.Now().Add(time.Duration(times) * timeout); ; pause = min(pause*3/2, 300*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			s.T.Fatalf("gave up waiting: %v", err)
		}
		time.Sleep(pause)
	}
}

// Object is a pointer to an API type.
type Object[T any] interface {
	*T
	client.Object
}

// Await waits until the named object exists and is as wanted.
func Await[T any, P Object[T]](s *Space, name string, wanted func(P) bool) P {
	s.T.Helper()
	var object P
	s.Eventually(func() error {
		object = new(T)
		if err := s.Client.Get(s.T.Context(), client.ObjectKey{Name: name}, object); err != nil || wanted(object) {
			return err
		}
		object.SetManagedFields(nil)
		text, _ := yaml.Marshal(object)
		return fmt.Errorf("not yet as wanted:\n%.8000s", text)
	})
	return object
}

// Edit changes the named object.
func Edit[T any, P Object[T]](s *Space, name string, change func(P)) error {
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	return retry.RetryOnConflict(backoff, func() error {
		object := P(new(T))
		if err := s.Client.Get(s.T.Context(), client.ObjectKey{Name: name}, object); err != nil {
			return err
		}
		change(object)
		return s.Client.Update(s.T.Context(), object)
	})
}

// Finished waits for a Workflow to end, and checks its phase.
func (s *Space) Finished(name string, want v1alpha1.Phase) *v1alpha1.Workflow {
	s.T.Helper()
	wf := Await(s, name, func(wf *v1alpha1.Workflow) bool {
		return wf.Status.Phase.Finished() && wf.Status.ObservedGeneration == wf.Generation
	})
	if wf.Status.Phase != want {
		s.T.Fatalf("Workflow %s is %s, want %s: %+v", name, wf.Status.Phase, want, wf.Status.Conditions)
	}
	return wf
}

// Stalled waits for a Workflow to stall for a reason, and returns the message.
func (s *Space) Stalled(name, reason string) string {
	s.T.Helper()
	var stall *metav1.Condition
	Await(s, name, func(wf *v1alpha1.Workflow) bool {
		stall = meta.FindStatusCondition(wf.Status.Conditions, v1alpha1.ConditionStalled)
		return stall != nil && stall.Reason == reason
	})
	return stall.Message
}

// Profile waits until a task type has a profile with at least this many observations.
func (s *Space) Profile(application, taskType string, observations int64) *v1alpha1.TaskProfile {
	s.T.Helper()
	return Await(s, profiles.Name(application, taskType), func(tp *v1alpha1.TaskProfile) bool { return tp.Spec.Observations >= observations })
}

// Event waits for an Event with a reason, and returns its message.
func (s *Space) Event(reason string) string {
	s.T.Helper()
	var message string
	s.Eventually(func() error {
		var list eventsv1.EventList
		s.Must(s.Client.List(s.T.Context(), &list, client.MatchingFields{"reason": reason}))
		if len(list.Items) == 0 {
			return fmt.Errorf("no Event has the reason %s", reason)
		}
		message = list.Items[0].Note
		return nil
	})
	return message
}

// Contains fails the test unless text has all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
