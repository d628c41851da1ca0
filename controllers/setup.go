package controllers

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"snug.dev/snug/controllers/profilestore"
	"snug.dev/snug/controllers/ruleset"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/controllers/workflow"
	"snug.dev/snug/internal/profiles"
)

const (
	concurrentWorkflows = 8
	// decodedProfiles is how many TaskProfiles the manager keeps decoded.
	decodedProfiles = 2048
)

// Setup adds snug's controllers to a manager that was made with ManagerOptions.
func Setup(ctx context.Context, mgr ctrl.Manager, image string) error {
	for _, index := range shared.Indexes() {
		if err := mgr.GetFieldIndexer().IndexField(ctx, index.Object, index.Field, index.Extract); err != nil {
			return fmt.Errorf("indexing %T: %w", index.Object, err)
		}
	}
	store := profilestore.New(mgr.GetClient(), profiles.NewCache(decodedProfiles))
	workflows := &workflow.Reconciler{
		Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Profiles: store,
		Recorder: mgr.GetEventRecorder("snug"), Clock: clock.RealClock{}, Image: image,
	}
	ruleSets := &ruleset.Reconciler{Client: mgr.GetClient(), Profiles: store}
	return errors.Join(
		shared.Register(mgr, "workflow", concurrentWorkflows, workflows, workflows.Watches(mgr.GetCache())),
		shared.Register(mgr, "estimationruleset", 1, ruleSets, ruleSets.Watches()),
	)
}
