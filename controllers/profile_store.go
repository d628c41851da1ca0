package controllers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/keymutex"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/workflow/pods"
)

// decodedProfiles is how many stores are kept decoded. Others are decoded again when needed.
const decodedProfiles = 2048

// ProfileStore reads and writes TaskProfiles. It holds nothing that the API server does not.
type ProfileStore struct {
	client client.Client
	// decoded maps a storeVersion to its *estimator.Profile, which is never changed.
	decoded *lru.Cache
	// writers spares the Workflows of one application from conflicting with each other.
	writers keymutex.KeyMutex
}

type storeVersion struct {
	uid        types.UID
	generation int64
}

// NewProfileStore needs a client with the indexes in Indexes.
func NewProfileStore(c client.Client) *ProfileStore {
	const locks = 64
	return &ProfileStore{client: c, decoded: lru.New(decodedProfiles), writers: keymutex.NewHashed(locks)}
}

// +kubebuilder:rbac:groups=snug.dev,resources=taskprofiles,verbs=get;list;watch;create;update

// List returns an application's TaskProfiles by name. The caller must not change them.
func (s *ProfileStore) List(ctx context.Context, application client.ObjectKey) ([]profiles.Opened, error) {
	var list v1alpha1.TaskProfileList
	err := s.client.List(ctx, &list, client.InNamespace(application.Namespace),
		client.MatchingFields{byApplication: application.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing TaskProfiles: %w", err)
	}
	opened := make([]profiles.Opened, len(list.Items))
	for i := range list.Items {
		opened[i] = s.open(&list.Items[i])
	}
	slices.SortFunc(opened, func(a, b profiles.Opened) int { return cmp.Compare(a.Object.Name, b.Object.Name) })
	return opened, nil
}

// Learned returns what is known about an application.
func (s *ProfileStore) Learned(ctx context.Context, application client.ObjectKey) (profiles.Application, error) {
	opened, err := s.List(ctx, application)
	return profiles.Learned(opened), err
}

func (s *ProfileStore) open(tp *v1alpha1.TaskProfile) profiles.Opened {
	version := storeVersion{tp.UID, tp.Generation}
	if profile, ok := s.decoded.Get(version); ok {
		return profiles.Opened{Object: tp, Profile: profile.(*estimator.Profile)}
	}
	opened := profiles.Open(tp)
	if opened.Err == nil && tp.UID != "" {
		s.decoded.Add(version, opened.Profile)
	}
	return opened
}

// Count adds each sample to its TaskProfile unless it is already there, and brings learned up to date.
func (s *ProfileStore) Count(ctx context.Context, application client.ObjectKey, samples []pods.Sample, learned profiles.Application) error {
	byType, typicalUse := map[string][]pods.Sample{}, estimator.TypicalUse(maps.Values(learned))
	for _, sample := range samples {
		sample.TypicalUse = typicalUse
		byType[sample.Type] = append(byType[sample.Type], sample)
	}
	for _, taskType := range slices.Sorted(maps.Keys(byType)) {
		profile, err := s.count(ctx, profiles.New(application.Namespace, application.Name, taskType), byType[taskType])
		if err != nil {
			return fmt.Errorf("recording task type %s: %w", taskType, err)
		}
		if profile != nil {
			learned[taskType] = profile
		}
	}
	return nil
}

// count returns nil if the profile cannot be written. That must not hold up a Workflow.
func (s *ProfileStore) count(ctx context.Context, tp *v1alpha1.TaskProfile, samples []pods.Sample) (*estimator.Profile, error) {
	return s.Add(ctx, tp, func(spec *v1alpha1.TaskProfileSpec) (*Batch, error) {
		fresh := profiles.Uncounted(spec, samples)
		if len(fresh) == 0 {
			return nil, nil
		}
		mayReturn, err := s.stillTracked(ctx, tp.Namespace)
		return &Batch{fresh, mayReturn}, err
	})
}

// Batch is what one write adds to a TaskProfile.
type Batch struct {
	Samples []pods.Sample
	// MayReturn says whether a pod that was counted earlier could be offered again.
	MayReturn func(fingerprint string) bool
}

// Add reads the TaskProfile that tp names, or starts it from tp, and saves it with the batch
// that pick returns and whatever pick did to the spec. With a nil batch nothing is written.
func (s *ProfileStore) Add(ctx context.Context, tp *v1alpha1.TaskProfile, pick func(*v1alpha1.TaskProfileSpec) (*Batch, error)) (*estimator.Profile, error) {
	defer s.lock(tp)()
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(tp), tp); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	before := s.open(tp)
	if before.Err != nil {
		return nil, nil
	}
	batch, err := pick(&tp.Spec)
	if batch == nil || err != nil {
		return before.Profile, err
	}
	samples := batch.Samples
	profile, outdated := before.Profile.Clone(), storeVersion{tp.UID, tp.Generation}
	if err := profiles.Count(tp, profile, samples, batch.MayReturn); err != nil {
		return nil, err
	}
	switch err := s.save(ctx, tp); {
	case refused(err):
		log.FromContext(ctx).Error(err, "Dropping samples that cannot be stored", "profile", tp.Name, "samples", len(samples))
		return nil, nil
	case err != nil:
		return nil, err
	}
	s.decoded.Remove(outdated)
	s.decoded.Add(storeVersion{tp.UID, tp.Generation}, profile)
	recordMetrics(tp.Namespace, before.Profile, samples)
	return profile, nil
}

// SaveStatus writes a profile's status, even if it has counted more samples since it was read.
func (s *ProfileStore) SaveStatus(ctx context.Context, read *v1alpha1.TaskProfile, status v1alpha1.TaskProfileStatus) error {
	defer s.lock(read)()
	tp := &v1alpha1.TaskProfile{}
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(read), tp); err != nil || tp.UID != read.UID {
		return client.IgnoreNotFound(err)
	}
	tp.Status = status
	return client.IgnoreNotFound(s.client.Status().Update(ctx, tp))
}

func (s *ProfileStore) lock(tp *v1alpha1.TaskProfile) (unlock func()) {
	key := client.ObjectKeyFromObject(tp).String()
	s.writers.LockKey(key)
	return func() { _ = s.writers.UnlockKey(key) } // a hashed mutex never fails
}

func (s *ProfileStore) save(ctx context.Context, tp *v1alpha1.TaskProfile) error {
	var err error
	if tp.ResourceVersion == "" {
		err = s.client.Create(ctx, tp)
	} else {
		err = s.client.Update(ctx, tp)
	}
	if apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}

// stillTracked returns a test for the pods that are still tracked, whose samples may be offered again.
func (s *ProfileStore) stillTracked(ctx context.Context, namespace string) (func(fingerprint string) bool, error) {
	var list corev1.PodList
	err := s.client.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{v1alpha1.LabelTracked}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	tracked := sync.OnceValue(func() map[string]bool {
		fingerprints := make(map[string]bool, len(list.Items))
		for i := range list.Items {
			fingerprints[profiles.Fingerprint(list.Items[i].UID)] = true
		}
		return fingerprints
	})
	return func(fingerprint string) bool { return tracked()[fingerprint] }, nil
}
