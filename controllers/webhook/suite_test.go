package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"snug.dev/snug/controllers"
	"snug.dev/snug/internal/scheme"
	"snug.dev/snug/test/testenv"
)

const (
	systemNamespace = "snug-system"
	image           = "snug:test"
)

// cluster is a real API server with the roles and the configuration of config/webhook.
// Tests that restart its replica are not parallel, and so run before all that are.
type cluster struct {
	config *rest.Config
	client client.Client
	// port is where the API server sends reviews.
	port        int
	stopReplica func() error
	stop        func() error
}

var (
	started *cluster
	start   = sync.OnceValues(startCluster)
)

// TestMain starts no server for benchmarks and plain tests.
func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	m.Run()
	if started != nil {
		if err := started.stop(); err != nil {
			log.Fatal(err)
		}
	}
}

func theCluster(t *testing.T) *cluster {
	t.Helper()
	c, err := start()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func startCluster() (*cluster, error) {
	env, err := testenv.New()
	if err != nil {
		return nil, err
	}
	env.CRDDirectoryPaths = append(env.CRDDirectoryPaths, "testdata/jobset-crd.yaml")
	c := &cluster{stop: env.Stop}
	started = c
	if c.config, err = env.Start(); err != nil {
		return nil, err
	}
	if c.port, err = freePort(); err != nil {
		return nil, err
	}
	if err := c.install(); err != nil {
		return nil, err
	}
	stopManager, err := run(c.config, controllers.ManagerOptions(), func(ctx context.Context, mgr ctrl.Manager) error {
		return controllers.Setup(ctx, mgr, controllers.Settings{Image: image})
	})
	if err != nil {
		return nil, err
	}
	if c.stopReplica, err = c.startReplica(c.port, 0); err != nil {
		return nil, errors.Join(err, stopManager())
	}
	c.stop = func() error { return errors.Join(c.stopReplica(), stopManager(), env.Stop()) }
	return c, nil
}

func (c *cluster) install() (err error) {
	if c.client, err = client.New(c.config, client.Options{Scheme: scheme.New()}); err != nil {
		return err
	}
	folder := filepath.Join("..", "..", "config", "webhook")
	roles, rolesErr := os.ReadFile(filepath.Join(folder, "rbac.yaml"))
	manifest, manifestErr := os.ReadFile(filepath.Join(folder, "configuration.yaml"))
	config := &admissionregistrationv1.MutatingWebhookConfiguration{}
	if err := errors.Join(rolesErr, manifestErr, yaml.UnmarshalStrict(manifest, config)); err != nil {
		return err
	}
	for i := range config.Webhooks {
		webhook := &config.Webhooks[i]
		url := fmt.Sprintf("https://127.0.0.1:%d%s", c.port, *webhook.ClientConfig.Service.Path)
		if *webhook.TimeoutSeconds > 2 {
			return fmt.Errorf("%s holds pods up for %d s", webhook.Name, *webhook.TimeoutSeconds)
		}
		// On a busy machine, two seconds would fail open by chance.
		webhook.ClientConfig, webhook.TimeoutSeconds = admissionregistrationv1.WebhookClientConfig{URL: &url}, new(int32(30))
	}
	objects := []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: systemNamespace}}, config}

	// This is what kustomize does for the subjects of bindings.
	roles = bytes.ReplaceAll(roles, []byte("- kind: ServiceAccount\n"), []byte("- kind: ServiceAccount\n  namespace: "+systemNamespace+"\n"))
	for decoder := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(roles)); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		object.SetNamespace(systemNamespace)
		objects = append(objects, object)
	}
	for _, object := range objects {
		if err := c.client.Create(context.Background(), object); err != nil {
			return err
		}
	}
	return nil
}

// startReplica runs the webhook with no more rights than its ServiceAccount has.
func (c *cluster) startReplica(port int, lifetime time.Duration) (stop func() error, err error) {
	config := rest.CopyConfig(c.config)
	config.Impersonate.UserName = "system:serviceaccount:" + systemNamespace + ":snug-webhook"
	replica := &Webhook{MeterPeriod: meterPeriod, Image: image, Host: "127.0.0.1", Port: port, CertificateLifetime: lifetime}
	options := replica.ManagerOptions()
	options.LeaderElection, options.LeaderElectionReleaseOnCancel = true, true
	options.LeaderElectionID, options.LeaderElectionNamespace = "snug-webhook", systemNamespace
	return run(config, options, replica.Setup)
}

func run(config *rest.Config, options ctrl.Options, setup func(context.Context, ctrl.Manager) error) (stop func() error, err error) {
	options.Metrics.BindAddress, options.Controller.SkipNameValidation = "0", new(true)
	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	stop = sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	if err := setup(ctx, mgr); err != nil {
		cancel()
		return nil, err
	}
	go func() { done <- mgr.Start(ctx) }()
	return stop, nil
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

const meterPeriod = 200 * time.Millisecond
