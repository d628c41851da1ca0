// Package tunnel passes connections between the API server and the nodes.
package tunnel

import (
	"io"
	"net"
	"net/http"
)

// Serve joins an HTTP CONNECT request's connection to the one that dial makes, or says why it cannot.
func Serve(response http.ResponseWriter, dial func() (net.Conn, error), splice func(client, server net.Conn)) {
	target, err := dial()
	if err != nil {
		http.Error(response, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer target.Close()
	conn, _, err := http.NewResponseController(response).Hijack()
	if err != nil {
		http.Error(response, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // On a broken connection, splice ends at once.
	splice(conn, target)
}

// Relay joins each connection of a listener to one that dial makes, until the listener is closed.
func Relay(from net.Listener, dial func() (net.Conn, error), splice func(client, server net.Conn)) {
	for {
		conn, err := from.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			if target, err := dial(); err == nil {
				splice(conn, target)
			}
		}()
	}
}
