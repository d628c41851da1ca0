package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	reconnectInterval = time.Second
	// OutageTimeout outlasts the restart of an API server.
	OutageTimeout = 10 * time.Minute
)

// Snapshot is the state of the objects that are watched, or the reason why it is not known.
type Snapshot[T client.Object] struct {
	// Objects is in no order.
	Objects []T
	// Outage says that the watch is broken and is being made again.
	Outage error
	// Err ends the watch.
	Err error
}

// Only returns the present state of the one object that is watched. It fails if the
// watch has, or if the object is gone. It is not for a Snapshot with an Outage.
func (s Snapshot[T]) Only(was T) (T, error) {
	if s.Err != nil {
		return was, s.Err
	}
	if len(s.Objects) == 0 || s.Objects[0].GetUID() != was.GetUID() {
		return was, fmt.Errorf("%s has been deleted", was.GetName())
	}
	return s.Objects[0], nil
}

// Named selects one object.
func Named(name string) client.ListOption { return client.MatchingFields{"metadata.name": name} }

// Watch sends the objects of list's kind that match selector, and sends them again after each
// change, until ctx ends. Unlike an informer, it tells its reader when it cannot see.
func Watch[T client.Object](ctx context.Context, c *Connection, list client.ObjectList, selector client.ListOption) <-chan Snapshot[T] {
	w := &watcher[T]{connection: c, list: list, selector: selector, snapshots: make(chan Snapshot[T])}
	go w.run(ctx)
	return w.snapshots
}

type watcher[T client.Object] struct {
	connection *Connection
	list       client.ObjectList
	selector   client.ListOption
	snapshots  chan Snapshot[T]
	// lastContact is zero until a watch has been made.
	lastContact time.Time
}

func (w *watcher[T]) run(ctx context.Context) {
	for ctx.Err() == nil {
		switch err := w.listAndWatch(ctx); {
		case err == nil:
		case w.lastContact.IsZero() && (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)), apierrors.IsNotFound(err),
			!w.lastContact.IsZero() && time.Since(w.lastContact) > OutageTimeout:
			w.send(ctx, Snapshot[T]{Err: fmt.Errorf("watching the cluster: %w", err)})
			return
		default:
			w.send(ctx, Snapshot[T]{Outage: err})
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectInterval):
		}
	}
}

// listAndWatch returns nil when a watch ends, as all do after a while.
func (w *watcher[T]) listAndWatch(ctx context.Context) error {
	c, list := w.connection, w.list.DeepCopyObject().(client.ObjectList)
	if err := c.List(ctx, list, client.InNamespace(c.Namespace), w.selector); err != nil {
		return err
	}
	objects := map[string]T{}
	if err := meta.EachListItem(list, func(item runtime.Object) error {
		objects[item.(T).GetName()] = item.(T)
		return nil
	}); err != nil {
		return err
	}
	w.send(ctx, Snapshot[T]{Objects: slices.Collect(maps.Values(objects))})

	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}
	changes, err := c.Watch(ctx, list, from, client.InNamespace(c.Namespace), w.selector)
	if err != nil {
		return err
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		object, ok := change.Object.(T)
		if !ok {
			break // An error, such as a version that is too old. The next list puts it right.
		}
		objects[object.GetName()] = object
		if change.Type == watch.Deleted {
			delete(objects, object.GetName())
		}
		w.send(ctx, Snapshot[T]{Objects: slices.Collect(maps.Values(objects))})
	}
	w.lastContact = time.Now()
	return nil
}

func (w *watcher[T]) send(ctx context.Context, snapshot Snapshot[T]) {
	select {
	case w.snapshots <- snapshot:
	case <-ctx.Done():
	}
}
