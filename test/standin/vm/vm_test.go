package vm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// No test here starts QEMU.

func TestTheGuestIsEmulatedAndHasNoNetworkCard(t *testing.T) {
	args := Machine{Cgroup: "v2", APIAddress: "127.0.0.1:6443"}.arguments()
	for option, want := range map[string][]string{
		"-accel": {"tcg,thread=multi"}, "-machine": {"q35"}, "-nic": {"none"}, "-netdev": nil, "-net": nil, "-enable-kvm": nil,
	} {
		var got []string
		for i, arg := range args {
			if arg == option {
				got = append(got, append(args, "")[i+1])
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is given as %q, want %q", option, got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server answers every request with its name.
func server(t *testing.T, name string) (address string) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) }))
	t.Cleanup(s.Close)
	return s.Listener.Addr().String()
}

// link joins both ends by a pipe, and returns the host's tunnel and the guest's address for the API server.
func link(t *testing.T, guest GuestEnd) (socket, api string) {
	socket = filepath.Join(t.TempDir(), "s")
	tunnel, err := net.Listen("unix", socket)
	must(t, err)
	guest.API, err = net.Listen("tcp4", "127.0.0.1:0")
	must(t, err)
	hostPort, guestPort := net.Pipe()
	t.Cleanup(func() { must(t, errors.Join(tunnel.Close(), guest.API.Close(), hostPort.Close())) })
	host, err := OpenHostEnd(hostPort)
	must(t, err)
	go host.Serve(tunnel, server(t, "the API server"))
	go func() { _ = guest.Serve(guestPort) }()
	return socket, guest.API.Addr().String()
}

// ask sends requests one after another on one connection, and returns all that follows the last.
func ask(t *testing.T, network, address string, requests ...string) string {
	conn, err := net.Dial(network, address)
	must(t, err)
	defer conn.Close()
	answers := bufio.NewReader(conn)
	for i, request := range requests {
		_, err := io.WriteString(conn, request+" HTTP/1.0\r\n\r\n")
		must(t, err)
		for line := ""; i < len(requests)-1 && line != "\r\n"; {
			line, err = answers.ReadString('\n')
			must(t, err)
		}
	}
	answer, err := io.ReadAll(answers)
	must(t, err)
	return string(answer)
}

func TestTheHostChoosesWhomToReachAndTheGuestDoesNot(t *testing.T) {
	socket, api := link(t, GuestEnd{})
	pod := server(t, "a pod")
	if got := ask(t, "unix", socket, "CONNECT "+pod, "GET /"); !strings.HasSuffix(got, "a pod") {
		t.Errorf("the host got %q", got)
	}
	if got := ask(t, "tcp4", api, "CONNECT "+pod); !strings.HasSuffix(got, "the API server") {
		t.Errorf("the guest got %q", got)
	}
}

func TestImagesArriveWholeAndRefusalsComeBack(t *testing.T) {
	archive := make([]byte, 8<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(archive)
	must(t, err)
	socket, _ := link(t, GuestEnd{Import: func(_ context.Context, r io.Reader) ([]byte, error) {
		got, err := io.ReadAll(io.LimitReader(r, int64(len(archive))))
		if err != nil || !bytes.Equal(got, archive) {
			return []byte("not an image\n"), errors.New("exit status 1")
		}
		return []byte("unpacked"), nil
	}})
	if said, err := LoadImages(t.Context(), socket, bytes.NewReader(archive)); said != "unpacked" || err != nil {
		t.Errorf("got %q, %v", said, err)
	}
	if _, err := LoadImages(t.Context(), socket, bytes.NewReader(make([]byte, 2*len(archive)))); err == nil || !strings.Contains(err.Error(), "not an image") {
		t.Errorf("got %v, want the runtime's words", err)
	}
}
