package sizing

import (
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Room is what a node has for pods: bytes and millicores. Zero means not known.
type Room struct {
	Memory, CPU, Disk int64
}

// Rooms is the nodes that a pod's selector, affinity and tolerations allow.
type Rooms []Room

// RoomsFor lists the allocatable resources of the nodes that pod may run on.
func RoomsFor(pod *corev1.Pod, nodes []corev1.Node) Rooms {
	var rooms Rooms
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	for i := range nodes {
		if matches, _ := required.Match(&nodes[i]); matches && tolerates(pod, &nodes[i]) {
			has := GrantOf(corev1.ResourceRequirements{Requests: nodes[i].Status.Allocatable}, 0)
			rooms = append(rooms, Room{has.Memory.Request, has.CPU.Request, has.Disk.Request})
		}
	}
	return rooms
}

// tolerates leaves out the taints by which Kubernetes marks a passing state, such as a cordon.
func tolerates(pod *corev1.Pod, node *corev1.Node) bool {
	lasting := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}
	_, repelled := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, lasting, true)
	return !repelled
}

// Hold reports whether some node, when empty, holds the grant's requests.
func (rooms Rooms) Hold(g Grant) bool {
	for _, room := range rooms {
		if room.holds(g) {
			return true
		}
	}
	return false
}

// Largest returns the node with most memory, less a tenth for the pods that every node runs.
func (rooms Rooms) Largest() Room {
	var top Room
	for _, room := range rooms {
		if room.Memory > top.Memory || room.Memory == top.Memory && room.CPU > top.CPU {
			top = room
		}
	}
	return Room{top.Memory * 9 / 10 / MiB * MiB, top.CPU * 9 / 10, top.Disk * 9 / 10 / MiB * MiB}
}

// Crowds reports whether the grant takes up all of the room in some resource.
func (r Room) Crowds(g Grant) bool {
	return !r.holds(Grant{
		Memory: Share{Request: g.Memory.Request + 1}, CPU: Share{Request: g.CPU.Request + 1}, Disk: Share{Request: g.Disk.Request + 1},
	})
}

func (r Room) holds(g Grant) bool {
	fits := func(request, room int64) bool { return atMost(request, room) == request }
	return fits(g.Memory.Request, r.Memory) && fits(g.CPU.Request, r.CPU) && fits(g.Disk.Request, r.Disk)
}
