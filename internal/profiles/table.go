package profiles

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// Opened is a TaskProfile with its store decoded, or the reason why it cannot be.
type Opened struct {
	Object  *v1alpha1.TaskProfile
	Profile *estimator.Profile
	Err     error
}

// Open decodes a TaskProfile.
func Open(tp *v1alpha1.TaskProfile) Opened {
	profile, err := Decode(tp)
	return Opened{tp, profile, err}
}

// Learned returns the profiles that could be read.
func Learned(opened []Opened) Application {
	application := make(Application, len(opened))
	for _, o := range opened {
		if o.Err == nil {
			application[o.Object.Spec.TaskType] = o.Profile
		}
	}
	return application
}

// Status returns the profile table.
func (o Opened) Status() v1alpha1.TaskProfileStatus {
	tp := o.Object
	status := v1alpha1.TaskProfileStatus{ObservedGeneration: tp.Generation, Conditions: tp.Status.DeepCopy().Conditions}
	meta.SetStatusCondition(&status.Conditions, readiness(tp.Generation, tp.Spec.Observations, o.Err))
	if o.Err != nil {
		return status
	}
	var inputs []float64
	var values [estimator.NumTargets][]float64
	for _, observation := range o.Profile.Observations() {
		if observation.InputKnown && observation.Measures[estimator.Runtime].Certainty == estimator.Exact {
			inputs = append(inputs, observation.InputBytes)
		}
		for target, measure := range observation.Measures {
			if measure.Certainty == estimator.Exact {
				values[target] = append(values[target], measure.Value)
			}
		}
	}
	status.RuntimeSeconds, status.CPU = summarise(values[estimator.Runtime], decimal), summarise(values[estimator.CPU], decimal)
	status.Input, status.Output = summarise(inputs, size), summarise(values[estimator.Output], size)
	status.Memory, status.Disk = summarise(values[estimator.Memory], size), summarise(values[estimator.Disk], size)
	if runtimes := values[estimator.Runtime]; len(runtimes) > 0 {
		status.MeanRuntime = readable(sizing.Seconds(stat.Mean(runtimes, nil)))
	}
	status.Read, status.Written = summariseMoments(tp.Spec.Read), summariseMoments(tp.Spec.Written)
	return status
}

func readable(runtime time.Duration) string {
	if runtime >= 10*time.Second {
		runtime = runtime.Round(time.Second)
	}
	return runtime.String()
}

func readiness(generation, observations int64, unreadable error) metav1.Condition {
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, ObservedGeneration: generation,
		Reason: v1alpha1.ReasonLearned, Message: fmt.Sprintf("Observations so far: %d", observations),
	}
	switch {
	case unreadable != nil:
		ready.Status, ready.Reason = metav1.ConditionFalse, v1alpha1.ReasonUnreadableStore
		ready.Message = unreadable.Error() + ". Until then nothing is learned for this task type"
	case observations == 0:
		ready.Reason, ready.Message = v1alpha1.ReasonNoObservations, "No task has finished yet"
	}
	return ready
}

func summarise(values []float64, quantity func(float64) *resource.Quantity) *v1alpha1.Summary {
	if len(values) == 0 {
		return nil
	}
	mean, deviation := stat.PopMeanStdDev(values, nil)
	return &v1alpha1.Summary{Count: int64(len(values)), Mean: *quantity(mean), StdDev: *quantity(deviation)}
}

func summariseMoments(m v1alpha1.Moments) *v1alpha1.Summary {
	if m.Count == 0 {
		return nil
	}
	return &v1alpha1.Summary{Count: m.Count, Mean: *size(float64(m.MeanBytes)), StdDev: *size(float64(m.StdDevBytes))}
}

func size(bytes float64) *resource.Quantity {
	return cluster.BytesQuantity(sizing.Whole(math.Round(bytes)))
}

// decimal keeps about four digits, down to the billionths that a quantity can hold.
func decimal(value float64) *resource.Quantity {
	if math.IsNaN(value) || math.Abs(value) < 1e-9 {
		return resource.NewQuantity(0, resource.DecimalSI)
	}
	value = max(-1e18, min(value, 1e18))
	exponent := max(int(math.Floor(math.Log10(math.Abs(value))))-3, int(resource.Nano))
	return resource.NewScaledQuantity(int64(math.Round(value/math.Pow10(exponent))), resource.Scale(exponent))
}
