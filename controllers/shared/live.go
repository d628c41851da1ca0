package shared

import (
	"context"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const liveServicePeriod = 10 * time.Second

// LiveService is the Service through which probes reach the manager. They are given its address,
// so that they need no DNS. A nil LiveService has none.
type LiveService struct {
	Key client.ObjectKey
	// Reader is set by Follow.
	Reader client.Reader

	address atomic.Pointer[string]
}

// Address is empty while the Service does not exist.
func (s *LiveService) Address() string {
	if s == nil {
		return ""
	}
	return ptr.Deref(s.address.Load(), "")
}

// Follow looks the Service up now, and then from time to time while the manager runs.
func (s *LiveService) Follow(ctx context.Context, mgr ctrl.Manager) error {
	if s == nil {
		return nil
	}
	s.Reader = mgr.GetAPIReader()
	s.LookUp(ctx)
	return mgr.Add(s)
}

// Start is for the manager.
func (s *LiveService) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, s.LookUp, liveServicePeriod)
	return nil
}

// NeedLeaderElection is for the manager.
func (*LiveService) NeedLeaderElection() bool { return false }

// LookUp reads the address once.
func (s *LiveService) LookUp(ctx context.Context) {
	var service corev1.Service
	switch err := s.Reader.Get(ctx, s.Key, &service); {
	case client.IgnoreNotFound(err) != nil:
		log.FromContext(ctx).Error(err, "Looking up the Service for live reports", "service", s.Key)
	case net.ParseIP(service.Spec.ClusterIP) == nil || len(service.Spec.Ports) == 0:
		s.address.Store(nil)
	default:
		s.address.Store(new(net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(service.Spec.Ports[0].Port)))))
	}
}
