// Package resize takes the live reports of probes, and resizes their pods while they run.
//
// Each pod has one connection and one goroutine. Only the leader listens. It keeps nothing that
// matters: after a restart, probes connect again, and their pods say what has been done to them.
package resize

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/internal/probe/protocol"
)

// Anyone on the cluster's network can connect, so all that they can cost is bounded.
const (
	maxConnections = 20_000
	maxTokenBytes  = 8 << 10
	// A reading is much shorter than this, so a connection's buffer stays small.
	maxReadingBytes = 128
	tokenTimeout    = 5 * time.Second
	// A probe that is silent for this long has gone, or will connect again.
	silenceTimeout   = time.Minute
	reviewsPerSecond = 200
)

// Server is a Runnable for the manager.
type Server struct {
	*Follower
	// Address is where to listen.
	Address string

	reviews *rate.Limiter
}

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups="",resources=services,resourceNames=snug-live,verbs=get

// Start serves until ctx ends.
func (s *Server) Start(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Address)
	if err != nil {
		return fmt.Errorf("listening for live reports: %w", err)
	}
	listener, s.reviews = netutil.LimitListener(listener, maxConnections), rate.NewLimiter(reviewsPerSecond, reviewsPerSecond)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	var connections sync.WaitGroup
	defer connections.Wait()
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(protocol.MinInterval) // It is closing, or out of file descriptors for now.
			continue
		}
		connections.Go(func() {
			if err := s.serve(ctx, conn); err != nil {
				log.FromContext(ctx).V(1).Info("Closing a probe's connection", "from", conn.RemoteAddr(), "why", err.Error())
			}
		})
	}
	return nil
}

func (s *Server) serve(ctx context.Context, conn net.Conn) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	lines := bufio.NewReaderSize(conn, maxReadingBytes)
	token, err := readLine(conn, lines, maxTokenBytes, tokenTimeout)
	if err != nil {
		return err
	}
	var session *Session
	err = aside(func() error {
		pod, err := s.authenticate(ctx, token)
		if err == nil {
			session, err = s.Open(ctx, pod, cancel)
		}
		return err
	})
	if err != nil {
		return err
	}
	defer session.Close()

	for pace := rate.NewLimiter(rate.Every(protocol.MinInterval), 10); pace.Wait(ctx) == nil; {
		line, err := readLine(conn, lines, maxReadingBytes, silenceTimeout)
		if err != nil {
			return err
		}
		err = aside(func() error {
			reading, err := protocol.ParseReading(line)
			if err != nil {
				return err
			}
			return session.Follow(ctx, reading)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// aside runs work on a stack of its own. A connection would otherwise keep the deep one that an API call needs.
func aside(work func() error) error {
	done := make(chan error)
	go func() { done <- work() }()
	return <-done
}

func readLine(conn net.Conn, lines *bufio.Reader, maxBytes int, timeout time.Duration) (string, error) {
	if err := conn.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return "", err
	}
	var line []byte
	for more := true; more; {
		part, isPrefix, err := lines.ReadLine()
		if line, more = append(line, part...), isPrefix; err != nil {
			return "", err
		} else if len(line) > maxBytes {
			return "", fmt.Errorf("a line is longer than %d bytes", maxBytes)
		}
	}
	return string(line), nil
}

// authenticate names the pod that a token is bound to. A connection can speak for no other.
func (s *Server) authenticate(ctx context.Context, token string) (*corev1.Pod, error) {
	if err := s.reviews.Wait(ctx); err != nil {
		return nil, err
	}
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{protocol.Audience}}}
	if err := s.Client.Create(ctx, review, client.DisableReadYourWritesConsistency); err != nil {
		return nil, fmt.Errorf("reviewing the token: %w", err)
	}
	user := review.Status.User
	namespace, _, err := serviceaccount.SplitUsername(user.Username)
	name, uid := user.Extra[serviceaccount.PodNameKey], user.Extra[serviceaccount.PodUIDKey]
	if err != nil || !review.Status.Authenticated || !slices.Contains(review.Status.Audiences, protocol.Audience) || len(name) != 1 || len(uid) != 1 {
		return nil, errors.New("the token is not one of a pod's for " + protocol.Audience)
	}
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name[0], UID: types.UID(uid[0])}}, nil
}
