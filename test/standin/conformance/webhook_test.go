package conformance

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// TestMain lets the test program be its own webhook, inside a pod.
func TestMain(m *testing.M) {
	if certificate := os.Getenv("WEBHOOK_CERT"); certificate != "" {
		log.Fatal(serveWebhook([]byte(certificate), []byte(os.Getenv("WEBHOOK_KEY"))))
	}
	os.Exit(m.Run())
}

// serveWebhook refuses every object, in the name that the API server knows the pod by.
func serveWebhook(certificate, key []byte) error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	self, err := kubernetes.NewForConfigOrDie(config).AuthenticationV1().SelfSubjectReviews().
		Create(context.Background(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return err
	}
	refuse := func(response http.ResponseWriter, request *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(request.Body).Decode(&review) == nil {
			review.Response = &admissionv1.AdmissionResponse{
				UID: review.Request.UID, Result: &metav1.Status{Message: "refused by " + self.Status.UserInfo.Username},
			}
			log.Print(json.NewEncoder(response).Encode(review))
		}
	}
	server := http.Server{
		Addr: ":9443", Handler: http.HandlerFunc(refuse), ReadHeaderTimeout: timeout,
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{pair}},
	}
	return server.ListenAndServeTLS("", "")
}

// loadSelf loads an image that holds the test program, and returns the program's path in it.
func (s space) loadSelf(image string) string {
	self, err := os.Executable()
	s.must(err)
	script := `archive=$(hack/image.sh "$0" "$1") && hack/cluster.sh load "$archive" && rm "$archive"`
	load := exec.CommandContext(s.Context(), "sh", "-c", script, image, self)
	load.Dir = checkout
	if out, err := load.CombinedOutput(); err != nil {
		s.Fatalf("loading %s: %v: %s", image, err, out)
	}
	return "/bin/" + filepath.Base(self)
}

func TestAPodAndTheAPIServerReachEachOther(t *testing.T) {
	s := newSpace(t)
	certificate, key, err := cert.GenerateSelfSignedCertKey("hook."+s.name+".svc", nil, nil)
	s.must(err)
	s.create(fmt.Sprintf(`
containers:
- name: main
  image: conformance:dev
  command: [%s]
  env: [{name: WEBHOOK_CERT, value: %q}, {name: WEBHOOK_KEY, value: %q}]
  ports: [{name: hook, containerPort: 9443}]
  readinessProbe: {tcpSocket: {port: hook}}
  securityContext: {runAsUser: 65532, readOnlyRootFilesystem: true}`, s.loadSelf("conformance:dev"), certificate, key),
		func(pod *corev1.Pod) { pod.Labels = map[string]string{"app": "hook"} })
	s.kubectl("", "expose", "pod", "pod", "--name=hook", "--port=443", "--target-port=hook")

	bundle, err := json.Marshal(certificate)
	s.must(err)
	s.kubectl(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: hook.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
  clientConfig: {service: {namespace: %[1]s, name: hook}, caBundle: %[2]s}`, s.name, bundle), "create", "-f", "-")
	defer s.kubectl("", "delete", "validatingwebhookconfiguration", s.name)

	s.eventually("the webhook's refusal", func() bool {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "any"}}
		_, err := s.client.CoreV1().Secrets(s.name).Create(s.Context(), secret, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "refused by system:serviceaccount:"+s.name+":default")
	})
}
