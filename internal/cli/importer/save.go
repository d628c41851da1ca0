package importer

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// raceBackoff outlasts an operator that writes the same profile several times a second.
var raceBackoff = wait.Backoff{Steps: 40, Duration: 20 * time.Millisecond, Factor: 1.1, Jitter: 1}

// retryOnRace repeats a read and a write until nobody else has written in between.
func retryOnRace(readAndWrite func() error) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(raceBackoff, raced, readAndWrite)
}

// save creates an object, or updates the version that was read. The API server also checks a dry run.
func (o *options) save(ctx context.Context, c client.Client, object client.Object) error {
	if o.dryRun {
		c = client.NewDryRunClient(c)
	}
	if object.GetResourceVersion() == "" {
		return c.Create(ctx, object)
	}
	return c.Update(ctx, object)
}
