package controllers

import (
	"errors"
	"regexp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
)

const staleRetryInterval = 100 * time.Millisecond

// errStale says that a cache was behind. Like a conflict, it is no fault and passes by itself.
var errStale = errors.New("the cache is behind the API server")

func requeueOnConflict(err error) (ctrl.Result, error) {
	if errors.Is(err, errStale) || apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: staleRetryInterval}, nil
	}
	return ctrl.Result{}, err
}

// notYetAllowed is what an API server says that has just started, and has not read its roles or its
// admission rules. Only the words tell that from a judgment of the object.
var notYetAllowed = regexp.MustCompile(`is forbidden: (User ".*" cannot |not yet ready to handle request)`)

// refused reports whether the API server has judged the object itself, by validation, admission or quota.
func refused(err error) bool {
	if apierrors.IsForbidden(err) {
		return !notYetAllowed.MatchString(err.Error())
	}
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}
