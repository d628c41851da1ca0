package resize

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	podresource "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/pods"
)

// reliefInterval gives an evicted pod's memory time to be freed before a node is looked at again.
const reliefInterval = 5 * time.Second

// nodes holds the pods that are being followed, by node.
type nodes struct {
	mutex  sync.Mutex
	byName map[string]*node
}

type node struct {
	tenants  map[types.UID]*tenant
	relieved time.Time
}

type tenant struct {
	sizing.Tenant
	replaced func()
}

// join adds a session in place of any other for its pod, and returns the function that removes it.
func (n *nodes) join(pod *corev1.Pod, replaced func()) (remove func()) {
	name, uid := pod.Spec.NodeName, pod.UID
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	home := cmp.Or(n.byName[name], &node{tenants: map[types.UID]*tenant{}})
	if earlier := home.tenants[uid]; earlier != nil {
		earlier.replaced()
	}
	joined := &tenant{replaced: replaced}
	n.byName[name], home.tenants[uid] = home, joined
	return func() {
		n.mutex.Lock()
		defer n.mutex.Unlock()
		if home.tenants[uid] == joined {
			delete(home.tenants, uid)
		}
		if len(home.tenants) == 0 && n.byName[name] == home {
			delete(n.byName, name)
		}
	}
}

// note keeps a session's latest use, for the other sessions on its node.
func (n *nodes) note(s *Session, use int64) {
	a := s.attempt
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if home := n.byName[a.Pod.Spec.NodeName]; home != nil && home.tenants[a.Pod.UID] != nil {
		home.tenants[a.Pod.UID].Tenant = sizing.Tenant{
			UseBytes: use, RequestBytes: a.Grant.Memory.Request, Seconds: float64(s.last.Millis) / 1000,
			Owner: a.Pod.Namespace, Expendable: a.Note.Engine == nil && s.resizer.Retried && s.resizer.Fixed&sizing.Memory == 0,
		}
	}
}

// due returns a node's tenants, or nil if it has just been looked at.
func (n *nodes) due(name string) map[types.UID]sizing.Tenant {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	home := n.byName[name]
	if home == nil || time.Since(home.relieved) < reliefInterval {
		return nil
	}
	home.relieved = time.Now()
	tenants := map[types.UID]sizing.Tenant{}
	for uid, t := range home.tenants {
		if t.UseBytes > 0 {
			tenants[uid] = t.Tenant
		}
	}
	return tenants
}

// relieve evicts a pod if those that snug resizes use memory that is promised to others.
func (f *Follower) relieve(ctx context.Context, nodeName string, allocatable int64) error {
	followed := f.nodes.due(nodeName)
	if len(followed) < 2 || allocatable == 0 {
		return nil
	}
	var list corev1.PodList
	if err := f.Live.List(ctx, &list, client.MatchingFields{"spec.nodeName": nodeName}); err != nil {
		return fmt.Errorf("listing the pods of node %s: %w", nodeName, err)
	}
	var tenants []sizing.Tenant
	var candidates []*corev1.Pod
	for i := range list.Items {
		pod := &list.Items[i]
		switch tenant, isFollowed := followed[pod.UID]; {
		case pods.Terminal(pod), isFollowed && pod.DeletionTimestamp != nil:
		case isFollowed:
			tenants, candidates = append(tenants, tenant), append(candidates, pod)
		default:
			requests := podresource.PodRequests(pod, podresource.PodResourcesOptions{UseStatusResources: true})
			allocatable -= requests.Memory().Value()
		}
	}
	victim := sizing.Relieve(tenants, allocatable)
	if victim < 0 {
		return nil
	}
	pod := candidates[victim]
	resizes.WithLabelValues(pod.Namespace, "evicted").Inc()
	f.Recorder.Eventf(pod, nil, corev1.EventTypeWarning, "NodeRelieved", "Resize",
		"Stopped, as node %s has no room for its tasks to grow, and this one loses least; it will run again", nodeName)
	return client.IgnoreNotFound(f.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}, client.DisableReadYourWritesConsistency))
}
