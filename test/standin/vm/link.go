package vm

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/yamux"

	"snug.dev/snug/test/standin/tunnel"
)

const imagesPath = "/images"

// linkConfig waits as long as a guest may take to boot, or to get round to a request.
func linkConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive, config.StreamOpenTimeout, config.ConnectionWriteTimeout = false, 0, time.Hour
	return config
}

// HostEnd is the host's end of the link.
type HostEnd struct{ session *yamux.Session }

// OpenHostEnd takes over the port, until that is closed.
func OpenHostEnd(port io.ReadWriteCloser) (HostEnd, error) {
	session, err := yamux.Client(port, linkConfig())
	return HostEnd{session}, err
}

// Serve leads the host's connections to the guest, and the guest's to apiAddress.
// It reads nothing of either, so the guest has no way to ask for another address.
func (h HostEnd) Serve(host net.Listener, apiAddress string) {
	go tunnel.Relay(host, h.session.Open, splice)
	tunnel.Relay(h.session, func() (net.Conn, error) { return net.Dial("tcp4", apiAddress) }, splice)
}

// GuestEnd is what the guest does with the link.
type GuestEnd struct {
	// API takes the connections that are meant for the API server.
	API net.Listener
	// Import loads an archive of images, and returns what the runtime said.
	Import func(ctx context.Context, archive io.Reader) ([]byte, error)
}

// Serve answers the host until the port fails.
func (g GuestEnd) Serve(port io.ReadWriteCloser) error {
	session, err := yamux.Server(port, linkConfig())
	if err != nil {
		return err
	}
	go tunnel.Relay(g.API, session.Open, splice)
	return http.Serve(session, http.HandlerFunc(g.answer))
}

func (g GuestEnd) answer(response http.ResponseWriter, request *http.Request) {
	switch {
	case request.Method == http.MethodConnect:
		tunnel.Serve(response, func() (net.Conn, error) { return net.DialTimeout("tcp4", request.Host, 30*time.Second) }, splice)
	case request.Method == http.MethodPost && request.URL.Path == imagesPath:
		said, err := g.Import(request.Context(), request.Body)
		if err != nil {
			_, _ = io.Copy(io.Discard, request.Body) // The host reads no answer until it has sent everything.
			http.Error(response, string(said)+err.Error(), http.StatusUnprocessableEntity)
			return
		}
		_, _ = response.Write(said) // Only a host that has left misses it.
	default:
		http.NotFound(response, request)
	}
}

// LoadImages sends an archive through the tunnel at socket, and returns what the guest's runtime said.
func LoadImages(ctx context.Context, socket string, archive io.Reader) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://guest"+imagesPath, archive)
	if err != nil {
		return "", err
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	said, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return "", errors.New(strings.TrimSpace(string(said)))
	}
	return string(said), err
}

// splice copies both ways until either side has left.
func splice(a, b net.Conn) {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // However one side leaves, the other should see the end.
		_ = to.Close()
	}
	go pass(a, b)
	pass(b, a)
}
