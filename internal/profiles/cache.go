package profiles

import (
	"k8s.io/utils/lru"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
)

// Cache keeps the latest version of TaskProfiles decoded. Any number of goroutines may use it.
type Cache struct {
	// decoded maps a UID to a version.
	decoded *lru.Cache
}

type version struct {
	generation int64
	profile    *estimator.Profile
}

// NewCache returns a Cache for so many profiles. Others are decoded again when they are needed.
func NewCache(size int) *Cache { return &Cache{lru.New(size)} }

// Open decodes a TaskProfile unless that has been done. The caller must not change the result.
func (c *Cache) Open(tp *v1alpha1.TaskProfile) Opened {
	cached, _ := c.decoded.Get(tp.UID)
	known, ok := cached.(version)
	if ok && known.generation == tp.Generation {
		return Opened{Object: tp, Profile: known.profile}
	}
	opened := Open(tp)
	if opened.Err == nil && known.generation <= tp.Generation {
		c.Put(tp, opened.Profile)
	}
	return opened
}

// Put remembers the profile that a saved TaskProfile holds.
func (c *Cache) Put(tp *v1alpha1.TaskProfile, profile *estimator.Profile) {
	if tp.UID != "" {
		c.decoded.Add(tp.UID, version{tp.Generation, profile})
	}
}
