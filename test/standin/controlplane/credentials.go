package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// The files of a cluster's credentials, in its folder.
const (
	caCert     = "ca.crt"
	serverCert = "server.crt"
	serverKey  = "server.key"
	adminCert  = "admin.crt"
	adminKey   = "admin.key"
	tokenKey   = "tokens.key"
	kubeconfig = "kubeconfig"
)

// contextName names the cluster in its kubeconfig.
const contextName = "snug-local"

type authority struct {
	dir  string
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// writeCredentials makes a CA whose key is never stored, a certificate that every server
// of the cluster shares, one for its administrator, and the key that signs tokens.
func writeCredentials(dir string, network Network) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	root, err := cert.NewSelfSignedCACert(cert.Config{CommonName: contextName}, key)
	if err != nil {
		return err
	}
	tokens, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	ca := authority{dir: dir, cert: root, key: key}
	return errors.Join(
		ca.write(caCert, root),
		keyutil.WriteKey(filepath.Join(dir, tokenKey), tokens),
		ca.issue(serverCert, serverKey, &x509.Certificate{
			Subject:     pkix.Name{CommonName: "server"},
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
			IPAddresses: []net.IP{net.ParseIP(loopback), network.APIServiceIP().AsSlice(), network.Node.AsSlice()},
		}),
		ca.issue(adminCert, adminKey, &x509.Certificate{
			Subject:     pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}},
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		}),
	)
}

func (a authority) issue(certFile, keyFile string, template *x509.Certificate) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), a.cert.NotAfter
	template.KeyUsage = x509.KeyUsageDigitalSignature
	signed, err := x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key)
	if err != nil {
		return err
	}
	encodedKey, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	return errors.Join(
		a.write(certFile, &x509.Certificate{Raw: signed}),
		keyutil.WriteKey(filepath.Join(a.dir, keyFile), encodedKey),
	)
}

func (a authority) write(file string, certificate *x509.Certificate) error {
	encoded, err := cert.EncodeCertificates(certificate)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(a.dir, file), encoded, 0o600)
}

func (c *ControlPlane) writeKubeconfig() error {
	config := api.Config{
		CurrentContext: contextName,
		Contexts:       map[string]*api.Context{contextName: {Cluster: contextName, AuthInfo: "admin"}},
		Clusters:       map[string]*api.Cluster{contextName: {Server: "https://" + c.Address, CertificateAuthority: c.path(caCert)}},
		AuthInfos:      map[string]*api.AuthInfo{"admin": {ClientCertificate: c.path(adminCert), ClientKey: c.path(adminKey)}},
	}
	if err := api.FlattenConfig(&config); err != nil {
		return err
	}
	return clientcmd.WriteToFile(config, c.path(kubeconfig))
}

// NodeFiles returns the paths of the credentials that a real kubelet needs.
func (c *ControlPlane) NodeFiles() []string {
	return []string{c.path(caCert), c.path(serverCert), c.path(serverKey), c.path(kubeconfig)}
}

// KubeletTLS returns the settings of a server that only the API server and the administrator may call.
func (c *ControlPlane) KubeletTLS() (*tls.Config, error) {
	pair, err := tls.LoadX509KeyPair(c.path(serverCert), c.path(serverKey))
	if err != nil {
		return nil, err
	}
	clients, err := cert.NewPool(c.path(caCert))
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{pair},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    clients,
	}, nil
}
