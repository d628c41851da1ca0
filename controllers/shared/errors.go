package shared

import (
	"context"
	"errors"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const staleRetryInterval = 100 * time.Millisecond

// ErrStale says that a cache was behind. Like a conflict, it is no fault and passes by itself.
var ErrStale = errors.New("the cache is behind the API server")

// RequeueOnConflict is a reconciler's result for an error, or for none.
func RequeueOnConflict(err error) (ctrl.Result, error) {
	if errors.Is(err, ErrStale) || apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: staleRetryInterval}, nil
	}
	return ctrl.Result{}, err
}

// Access is a kind of request to the API server.
type Access = authorizationv1.ResourceAttributes

// Refused reports whether the API server has judged an object itself, by validation, admission or quota.
// It forbids a request in the same way when snug lacks the permission, so it is asked which it was.
func Refused(ctx context.Context, c client.Writer, err error, access Access) bool {
	if !apierrors.IsForbidden(err) {
		return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
	}
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &access}}
	return c.Create(ctx, review, client.DisableReadYourWritesConsistency) == nil && review.Status.Allowed
}
