package plan_test

import (
	"slices"
	"testing"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/test/simulate"
)

// fanOut runs 24 items, four at a time, with inputs that rise from 10Mi to 240Mi. Each takes a second
// for every Mi, and needs four times its input. It returns the items in order of release, with their requests.
func fanOut(t *testing.T, sim *simulate.Cluster) (order []int, requests []int64, result simulate.Result) {
	t.Helper()
	wf := spec(t, `
parallelism: 4
templates: [{name: t, container: {resources: {requests: {memory: 4Gi}}}}]
tasks: [{name: a, template: t, forEach: {}}]`)
	for i := range int64(24) {
		wf.Tasks[0].ForEach.Items = append(wf.Tasks[0].ForEach.Items, v1alpha1.Item{Name: string(rune('a' + i)), InputSize: cluster.BytesQuantity(10 * (i + 1) * mib)})
	}
	sim.Behave = func(o protocol.Order, grant sizing.Grant) simulate.Behaviour {
		order, requests = append(order, o.Attempt.Index), append(requests, grant.Memory.Request)
		behaviour := takes(10 * int64(o.Attempt.Index+1))
		behaviour.Report.PeakMemoryBytes = 40 * int64(o.Attempt.Index+1) * mib
		return behaviour
	}
	result, err := sim.Run(wf)
	if err != nil {
		t.Fatal(err)
	}
	return order, requests, result
}

func TestAFirstRunStartsItemsThatSpanTheInputSizes(t *testing.T) {
	sim := &simulate.Cluster{}
	order, _, first := fanOut(t, sim)
	if !slices.Equal(order[:4], []int{23, 0, 11, 1}) || len(order) != 24 {
		t.Errorf("the first run released %v, want the largest, the smallest and the middle item first, and each once", order)
	}
	order, _, second := fanOut(t, sim)
	if !slices.IsSorted(order) {
		t.Errorf("the second run released %v, want the order of the list", order)
	}
	if first.Makespan > second.Makespan {
		t.Errorf("the first run took %s, and %s in the order of the list", first.Makespan, second.Makespan)
	}
}

func TestTheStatusShowsWhatPodsWereSizedBy(t *testing.T) {
	_, requests, result := fanOut(t, &simulate.Cluster{})
	// The first four started before anything was known.
	var sum int64
	for _, request := range requests[4:] {
		sum += request
	}
	estimated := result.Status.Tasks[0].Estimated
	if want := cluster.BytesQuantity(sum / 20); estimated.Memory == nil || !estimated.Memory.Equal(*want) {
		t.Errorf("the estimated memory is %v, and the pods asked for %v on average", estimated.Memory, want)
	}
	if seconds := estimated.RuntimeMilliseconds / 1000; seconds < 100 || seconds > 150 {
		t.Errorf("the estimated runtime is %d s, and the items took 130 s on average", seconds)
	}
}
