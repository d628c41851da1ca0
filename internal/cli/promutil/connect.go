package promutil

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/prometheus"
)

const tokenVariable = "SNUG_PROMETHEUS_TOKEN"

var serviceForm = regexp.MustCompile(`^([a-z0-9-]+)/((?:https:)?[a-z0-9-]+):([a-z0-9-]+)((?:/[\w:-]+)*)/?$`)

func (s *Source) connect(ctx context.Context) (*prometheus.Client, error) {
	header, err := parseHeaders(s.headers)
	if err != nil {
		return nil, cmdutil.UsageError(err)
	}
	var server prometheus.Server
	switch {
	case strings.Contains(s.server, "://"):
		server, err = s.atURL()
	case s.server != Auto && !serviceForm.MatchString(s.server):
		err = cmdutil.UsageError(errors.New("--prometheus takes a URL such as http://localhost:9090, a Service such as monitoring/prometheus:9090, or auto"))
	case s.tokenFile != "" || s.caFile != "" || header.Get("Authorization") != "":
		err = cmdutil.UsageError(errors.New("the API server passes no token on to a Service, and checks no certificate of it: give --prometheus a URL"))
	default:
		server, err = s.inCluster(ctx)
	}
	if err != nil {
		return nil, err
	}
	server.Header = header
	return prometheus.New(server)
}

func (s *Source) atURL() (prometheus.Server, error) {
	token := os.Getenv(tokenVariable)
	if s.tokenFile != "" {
		content, err := os.ReadFile(s.tokenFile)
		if err != nil {
			// A token may have been given in place of the file's name.
			return prometheus.Server{}, fmt.Errorf("reading --prometheus-token-file: %w", errors.Unwrap(err))
		}
		token = string(content)
	}
	config := &rest.Config{Host: s.server, BearerToken: strings.TrimSpace(token)}
	config.CAFile = s.caFile
	return prometheus.Server{Config: config}, nil
}

func (s *Source) inCluster(ctx context.Context) (prometheus.Server, error) {
	const advice = "%w\nName a server with --prometheus URL or --prometheus NAMESPACE/SERVICE:PORT"
	c, err := s.cluster.Connect()
	if err != nil {
		return prometheus.Server{}, fmt.Errorf(advice, err)
	}
	if match := serviceForm.FindStringSubmatch(s.server); match != nil {
		return prometheus.Service{Namespace: match[1], Name: match[2], Port: match[3], Path: match[4]}.Server(c.Config)
	}
	services, err := c.Core.Services(corev1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return prometheus.Server{}, fmt.Errorf(advice, fmt.Errorf("looking for Prometheus: %w", err))
	}
	service, err := prometheus.Find(services.Items)
	if err != nil {
		return prometheus.Server{}, fmt.Errorf(advice, err)
	}
	return service.Server(c.Config)
}

// parseHeaders never repeats a header in an error.
func parseHeaders(flags []string) (http.Header, error) {
	header := http.Header{}
	for i, text := range flags {
		if path, isFile := strings.CutPrefix(text, "@"); isFile {
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, fmt.Errorf("--prometheus-header: %w", err)
			}
			text = string(content)
		}
		for line := range strings.Lines(text) {
			name, value, found := strings.Cut(line, ":")
			name, value = strings.TrimSpace(name), strings.TrimSpace(value)
			if found && httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value) {
				header.Add(name, value)
			} else if found || name != "" {
				return nil, fmt.Errorf("--prometheus-header number %d is not in the form 'Name: value'", i+1)
			}
		}
	}
	return header, nil
}
