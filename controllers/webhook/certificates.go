package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	certutil "k8s.io/client-go/util/cert"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/controllers/shared"
)

const (
	defaultCertificateLifetime = 24 * time.Hour
	// maxAuthorities bounds the bundle, to which every start of a replica adds one.
	maxAuthorities = 48
)

// certificates gives a replica a certificate without any Secret. Each replica signs its own with
// an authority whose key it then forgets, and adds that authority to the configuration's bundle.
// So replicas share nothing, and one that has gone leaves only a certificate that soon expires.
type certificates struct {
	client   client.Client
	lifetime time.Duration
	// serving is read by handshakes. It becomes newest once API servers have had time to trust that.
	serving atomic.Pointer[certificate]
	newest  *certificate
}

type certificate struct {
	tls.Certificate
	authority         *x509.Certificate
	host              string
	issued, published time.Time
}

func (c *certificates) setup(mgr ctrl.Manager, lifetime time.Duration) error {
	c.client, c.lifetime = mgr.GetClient(), cmp.Or(lifetime, defaultCertificateLifetime)
	return errors.Join(
		mgr.AddReadyzCheck("certificate", func(*http.Request) error {
			_, err := c.get(nil)
			return err
		}),
		ctrl.NewControllerManagedBy(mgr).Named("certificates").
			For(&admissionregistrationv1.MutatingWebhookConfiguration{}).
			WithOptions(shared.OnEveryReplica[ctrl.Request]()).
			Complete(c),
	)
}

func (c *certificates) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	serving := c.serving.Load()
	if serving == nil {
		return nil, errors.New("no certificate has been published in the MutatingWebhookConfiguration " + Configuration)
	}
	return &serving.Certificate, nil
}

// Reconcile renews after a third of the lifetime, and switches a hundredth of it after publishing.
func (c *certificates) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	config := &admissionregistrationv1.MutatingWebhookConfiguration{}
	if err := c.client.Get(ctx, req.NamespacedName, config); err != nil || len(config.Webhooks) == 0 {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	host, err := hostOf(config.Webhooks[0].ClientConfig)
	if err != nil {
		return ctrl.Result{}, err
	}
	if c.newest == nil || c.newest.host != host || time.Since(c.newest.issued) >= c.lifetime/3 {
		if c.newest, err = issue(host, c.lifetime); err != nil {
			return ctrl.Result{}, fmt.Errorf("making a certificate: %w", err)
		}
	}
	// A conflict is another replica's write, whose event brings this one back.
	if err := c.publish(ctx, config); apierrors.IsConflict(err) {
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, fmt.Errorf("publishing the certificate: %w", err)
	}
	c.newest.published = cmp.Or(c.newest.published, time.Now())
	serving, wait := c.serving.Load(), c.lifetime/100-time.Since(c.newest.published)
	if wait > 0 && serving != c.newest && serving.usableFor(host) {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	c.serving.Store(c.newest)
	return ctrl.Result{RequeueAfter: max(time.Millisecond, c.lifetime/3-time.Since(c.newest.issued))}, nil
}

func (c *certificate) usableFor(host string) bool {
	return c != nil && c.host == host && time.Now().Before(c.authority.NotAfter)
}

func (c *certificates) publish(ctx context.Context, config *admissionregistrationv1.MutatingWebhookConfiguration) error {
	own := []*x509.Certificate{cmp.Or(c.serving.Load(), c.newest).authority, c.newest.authority}
	changed := false
	for i := range config.Webhooks {
		published := &config.Webhooks[i].ClientConfig.CABundle
		bundle, err := bundleWith(*published, own, time.Now())
		if err != nil {
			return err
		}
		changed, *published = changed || !bytes.Equal(bundle, *published), bundle
	}
	if !changed {
		return nil
	}
	return c.client.Update(ctx, config)
}

// bundleWith adds a replica's authorities and drops those that have expired. Past the bound
// it drops the first ones. If one of those is still in use, its replica adds it again.
func bundleWith(bundle []byte, own []*x509.Certificate, now time.Time) ([]byte, error) {
	authorities, _ := certutil.ParseCertsPEM(bundle) // What cannot be read is replaced, and its owners return.
	for _, authority := range own {
		if !slices.ContainsFunc(authorities, authority.Equal) {
			authorities = append(authorities, authority)
		}
	}
	authorities = slices.DeleteFunc(authorities, func(c *x509.Certificate) bool { return now.After(c.NotAfter) })
	return certutil.EncodeCertificates(authorities[max(0, len(authorities)-maxAuthorities):]...)
}

// hostOf returns the name that the API server expects, so the webhook runs in any namespace.
func hostOf(config admissionregistrationv1.WebhookClientConfig) (string, error) {
	if service := config.Service; service != nil {
		return service.Name + "." + service.Namespace + ".svc", nil
	}
	address, err := url.Parse(*config.URL)
	if err != nil {
		return "", err
	}
	return address.Hostname(), nil
}

func issue(host string, lifetime time.Duration) (*certificate, error) {
	// MaxAge counts from an hour ago, which allows for clocks that differ.
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: time.Hour + lifetime})
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, err
	}
	authority, err := x509.ParseCertificate(pair.Certificate[len(pair.Certificate)-1])
	return &certificate{Certificate: pair, authority: authority, host: host, issued: time.Now()}, err
}
