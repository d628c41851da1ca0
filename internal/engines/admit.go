package engines

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/pods"
	"snug.dev/snug/internal/sizing"
)

// mostTaskTypes keeps Jobs with ever new names from filling a namespace with TaskProfiles.
const mostTaskTypes = 2000

// Admission decides about the pods of one namespace at one moment. It has no side effects.
type Admission struct {
	Namespace *Namespace
	Recent    *Recent
	// Nodes is called only for a pod that is to request more than it declared.
	Nodes func() []corev1.Node
	// Image is snug's own, which holds the probe.
	Image string
	Now   time.Time
}

// Pod returns a changed copy of a pod that is being created, or nil to leave it as it
// was written. An error is a warning for the pod's author, and never a reason to reject it.
func (a Admission) Pod(pod *corev1.Pod) (*corev1.Pod, error) {
	s, err := a.study(pod)
	if s == nil {
		return nil, err
	}
	size, changed := s.size(), pod.DeepCopy()
	if s.templateSized || chargedByKueue(pod) {
		size = s.withinCharge(size)
	}
	s.resize(changed, size.Grant)
	if deadline := size.Grant.Deadline; deadline != s.written.Deadline {
		changed.Spec.ActiveDeadlineSeconds = &deadline
	}
	if s.may(v1alpha1.StepProbe) && (s.fallback == nil || !s.fallback.WithoutProbe) {
		s.addProbe(changed, size.Grant)
	}
	if err := a.Namespace.refusal(pod, changed); err != nil {
		return nil, err
	}
	s.annotate(changed, size)
	metav1.SetMetaDataLabel(&changed.ObjectMeta, v1alpha1.LabelWatched, "true")
	return changed, nil
}

// subject is a covered pod, with all that bears on its size.
type subject struct {
	Admission
	pod    *corev1.Pod
	task   Task
	cover  *cover
	policy sizing.Policy
	note   pods.Note
	// written is what the pod has now, which is what was declared unless templateSized.
	written       sizing.Grant
	templateSized bool
	// known is nil for a new task type, fallback if there is none, and earlier for a first attempt.
	known    *taskType
	fallback *v1alpha1.Fallback
	earlier  *v1alpha1.Setback
	// requestsKept says why requests that could otherwise be set were not.
	requestsKept string
}

// study returns nil for a pod that is to stay as it is.
func (a Admission) study(pod *corev1.Pod) (*subject, error) {
	if _, own := pod.Labels[v1alpha1.LabelWorkflow]; own || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
		return nil, nil
	}
	s := &subject{Admission: a, pod: pod, task: adapt(pod)}
	application := applicationOf(pod, s.task)
	if s.cover = a.Namespace.coverOf(pod, s.task.Engine, application); s.cover == nil {
		return nil, nil
	}
	template, err := earlierNote(pod)
	if err != nil || template != nil && !template.Engine.Template {
		return nil, err
	}
	if err := s.task.override(pod); err != nil {
		return nil, err
	}
	application = cmp.Or(application, Application(s.cover.ruleSet))
	s.known = a.Namespace.types[typeKey{application, s.task.Type}]
	if s.known == nil && len(a.Namespace.types) >= mostTaskTypes {
		return nil, fmt.Errorf("the namespace already has %d task types: delete the TaskProfiles that are no longer needed", mostTaskTypes)
	}
	s.policy = a.Namespace.policyOf(application, s.cover)
	s.written = grantOf(pod, s.task.Containers)
	s.note = s.describe(application)
	if template != nil {
		s.note.Declared, s.templateSized = declaredBefore(*template, s.written), true
	}
	s.withholdUnsafe()
	s.recall()
	return s, nil
}

// earlierNote returns the note of a pod that snug has seen before, or whose template it has.
func earlierNote(pod *corev1.Pod) (*pods.Note, error) {
	if _, ok := pod.Annotations[v1alpha1.AnnotationSizing]; !ok {
		return nil, nil
	}
	note, err := noteOf(pod)
	if err != nil {
		return nil, fmt.Errorf("snug did not write its annotation %s: remove it", v1alpha1.AnnotationSizing)
	}
	return &note, nil
}

func (s *subject) describe(application string) pods.Note {
	pod, task := s.pod, s.task
	note := pods.Note{
		Application: application, TaskType: task.Type, Run: task.Run, InputBytes: task.InputBytes,
		User: cmp.Or(pod.Spec.ServiceAccountName, "default"),
		// Commands hold names and paths that differ for every task, so the image stands for the program.
		Variant:  pods.Digest(pods.ContainerNamed(pod, task.Containers[0]).Image),
		Queue:    pod.Spec.PriorityClassName,
		Declared: s.written,
		Engine: &pods.EngineNote{
			Name: task.Engine, RuleSet: s.cover.ruleSet, Containers: task.Containers, Attempt: int32(task.Attempt),
			Task: pods.Digest([]string{task.Run, task.ID}), HidesFailure: task.HidesFailure,
		},
	}
	if len(pod.Spec.NodeSelector) > 0 {
		note.Pool = pods.Digest(pod.Spec.NodeSelector)
	}
	return note
}

// withholdUnsafe adds what follows from the pod's shape, whatever its engine.
func (s *subject) withholdUnsafe() {
	task, spec := &s.task, &s.pod.Spec
	if spec.Resources != nil {
		task.withhold("the pod sets resources as a whole", v1alpha1.StepRequests, v1alpha1.StepLimits)
	}
	if len(task.Containers) > 1 {
		task.withhold("the task has several containers", v1alpha1.StepProbe, v1alpha1.StepLimits)
	}
	if spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		task.withhold("with restartPolicy OnFailure, a killed container restarts at the same size", v1alpha1.StepLimits)
	}
	if inKueueGroup(s.pod) {
		task.withhold("Kueue charges the pods of a group as one shape", v1alpha1.StepRequests, v1alpha1.StepLimits)
	}
}

// recall finds what has gone wrong before, in the profile and in what is too recent to be there.
func (s *subject) recall() {
	var history v1alpha1.EngineHistory
	if s.known != nil {
		history = ptr.Deref(s.known.Object.Spec.Engine, history)
	}
	s.earlier, s.fallback = s.Recent.recall(Key{s.pod.Namespace, s.note.Application, s.note.TaskType}, s.note.Engine.Task, history, s.Now)
	s.note.Fallback = s.fallback != nil
}

func (s *subject) allowed(step v1alpha1.Step) bool { return slices.Contains(s.cover.Allow, step) }

func (s *subject) may(step v1alpha1.Step) bool { return s.allowed(step) && !s.task.unsafe(step) }

func (s *subject) annotate(pod *corev1.Pod, size sizing.Decision) {
	if s.requestsKept != "" {
		s.task.withhold(s.requestsKept, v1alpha1.StepRequests)
	}
	engine := s.note.Engine
	engine.Withheld = slices.DeleteFunc(s.task.Unsafe, func(w v1alpha1.Withheld) bool { return !s.allowed(w.Step) })
	for _, withheld := range engine.Withheld {
		size.Reason += fmt.Sprintf("; %s withheld: %s", withheld.Step, withheld.Reason)
	}
	s.note.Granted, s.note.Recommended = size.Grant, size.Recommended
	s.note.Annotate(&pod.ObjectMeta, size.Reason)
}
