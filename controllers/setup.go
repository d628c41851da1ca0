package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/profilestore"
	"snug.dev/snug/controllers/resize"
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

// Settings are the manager's own.
type Settings struct {
	// Image is snug's own, which holds the probe.
	Image string
	// Live leads probes to LiveBindAddress. If it is nil, running pods are not resized.
	Live            *shared.LiveService
	LiveBindAddress string
	// MeterPeriod defaults to shared.MeterPeriod.
	MeterPeriod time.Duration
}

// Setup adds snug's controllers to a manager that was made with ManagerOptions.
func Setup(ctx context.Context, mgr ctrl.Manager, settings Settings) error {
	for _, index := range shared.Indexes() {
		if err := mgr.GetFieldIndexer().IndexField(ctx, index.Object, index.Field, index.Extract); err != nil {
			return fmt.Errorf("indexing %T: %w", index.Object, err)
		}
	}
	store := profilestore.New(mgr.GetClient(), profiles.NewCache(decodedProfiles))
	workflows := &workflow.Reconciler{
		Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Profiles: store,
		Recorder: mgr.GetEventRecorder("snug"), Clock: clock.RealClock{}, Image: settings.Image, LiveService: settings.Live,
	}
	ruleSets := &ruleset.Reconciler{Client: mgr.GetClient(), Profiles: store}
	if settings.Live != nil {
		follower := &resize.Follower{Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Recorder: workflows.Recorder}
		server := &resize.Server{Follower: follower, Address: settings.LiveBindAddress}
		meter := shared.Meter{Live: follower.Live, Label: v1alpha1.LabelMetered, Period: settings.MeterPeriod, Take: (&resize.Metered{Follower: follower}).Take}
		if err := errors.Join(mgr.Add(server), mgr.Add(meter)); err != nil {
			return err
		}
	}
	return errors.Join(
		settings.Live.Follow(ctx, mgr),
		shared.Register(mgr, "workflow", concurrentWorkflows, workflows, workflows.Watches(mgr.GetCache())),
		shared.Register(mgr, "estimationruleset", 1, ruleSets, ruleSets.Watches()),
	)
}
