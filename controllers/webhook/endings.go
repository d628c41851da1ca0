package webhook

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"

	"snug.dev/snug/internal/engines"
)

// newEndings reads a watch event, since the pod may be gone by the time it could be fetched.
// With no pod from before, it leaves out the endings that bear no date, which may be of any age.
func newEndings(before, pod *corev1.Pod) ([]engines.Ending, error) {
	now := time.Now()
	endings, err := engines.Endings(pod, now)
	if before == nil || len(endings) == 0 {
		return slices.DeleteFunc(endings, func(e engines.Ending) bool { return !e.Dated }), err
	}
	known, err := engines.Endings(before, now)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(endings, func(e engines.Ending) bool {
		return slices.ContainsFunc(known, func(k engines.Ending) bool { return k.UID == e.UID })
	}), nil
}

// remember has this replica note each failure as soon as it is seen, whether or not it leads.
func remember(ctx context.Context, mgr ctrl.Manager, recent *engines.Recent) error {
	informer, err := mgr.GetCache().GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return err
	}
	note := func(before, pod *corev1.Pod) {
		endings, _ := newEndings(before, pod) // The leader reports a bad note.
		for _, ending := range endings {
			recent.Add(ending)
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { note(nil, pod.(*corev1.Pod)) },
		UpdateFunc: func(before, pod any) { note(before.(*corev1.Pod), pod.(*corev1.Pod)) },
		DeleteFunc: func(object any) {
			if pod, ok := object.(*corev1.Pod); ok {
				if lost, ok := engines.Vanished(pod, time.Now()); ok {
					recent.Add(lost)
				}
			}
		},
	})
	return err
}
