// Package tunnel answers the HTTP CONNECT requests by which the API server reaches kubelets, pods and Services.
package tunnel

import (
	"io"
	"net"
	"net/http"
)

// Serve joins a request's connection to the one that dial makes, or says why it cannot.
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
