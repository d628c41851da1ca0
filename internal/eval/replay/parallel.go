package replay

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map does independent pieces of work on all cores and returns their results in
// the order of the items. It stops at the first error. Calls may be nested.
func Map[In, Out any](ctx context.Context, items []In, work func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = work(ctx, item)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// each is Map for work that returns no result.
func each[In any](ctx context.Context, items []In, work func(context.Context, In) error) error {
	_, err := Map(ctx, items, func(ctx context.Context, item In) (struct{}, error) { return struct{}{}, work(ctx, item) })
	return err
}
