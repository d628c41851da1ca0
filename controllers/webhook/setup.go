// Package webhook sizes other engines' pods as they are created, and learns from them as they end.
//
// Every replica answers admissions from its own memory. Only the leader writes what is learned.
package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers"
	"snug.dev/snug/internal/engines"
)

const (
	// Configuration names the MutatingWebhookConfiguration.
	Configuration = "snug-webhook"
	// Path is where that sends admission reviews.
	Path = "/mutate"
)

// Webhook is one replica.
type Webhook struct {
	// Image is snug's own, which holds the probe.
	Image string
	// Host and Port are where to listen. An empty Host is every address.
	Host string
	Port int
	// CertificateLifetime defaults to a day.
	CertificateLifetime time.Duration

	certificates certificates
}

// ManagerOptions returns the cache and the server that Setup needs.
func (w *Webhook) ManagerOptions() ctrl.Options {
	options := controllers.ManagerOptions()
	maps.DeleteFunc(options.Cache.ByObject, func(object client.Object, _ cache.ByObject) bool {
		_, isPod := object.(*corev1.Pod)
		return isPod
	})
	options.Cache.ByObject[&corev1.Pod{}] = cache.ByObject{
		Label: labels.SelectorFromSet(labels.Set{v1alpha1.LabelWatched: "true"}), Transform: stripPod,
	}
	options.Cache.ByObject[&admissionregistrationv1.MutatingWebhookConfiguration{}] = cache.ByObject{
		Field: fields.OneTermEqualSelector("metadata.name", Configuration),
	}
	options.WebhookServer = webhook.NewServer(webhook.Options{Host: w.Host, Port: w.Port, TLSOpts: []func(*tls.Config){
		func(config *tls.Config) { config.GetCertificate = w.certificates.get },
	}})
	return options
}

// Setup adds the webhook and its controllers to a manager that was made with ManagerOptions.
func (w *Webhook) Setup(ctx context.Context, mgr ctrl.Manager) error {
	// A first read would otherwise start this informer during an admission.
	if _, err := mgr.GetCache().GetInformer(ctx, &corev1.Node{}); err != nil {
		return err
	}
	namespaces, recent := &catalog{cache: mgr.GetCache()}, engines.NewRecent()
	mgr.GetWebhookServer().Register(Path, &webhook.Admission{Handler: &admitter{catalog: namespaces, recent: recent, image: w.Image}})
	return errors.Join(
		w.certificates.setup(mgr, w.CertificateLifetime),
		namespaces.setup(mgr),
		remember(ctx, mgr, recent),
		newLearner(mgr, namespaces).setup(mgr),
		(&followers{mgr.GetClient()}).setup(mgr),
	)
}

// controllerOptions retries an error within half a minute, however often it has recurred.
func controllerOptions[R comparable](leaderOnly bool) controller.TypedOptions[R] {
	return controller.TypedOptions[R]{
		NeedLeaderElection:    &leaderOnly,
		ReconciliationTimeout: time.Minute,
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[R](50*time.Millisecond, 30*time.Second),
	}
}
