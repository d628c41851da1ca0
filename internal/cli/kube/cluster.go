// Package kube connects commands to a cluster: kubectl's flags, reading and watching, and completion.
package kube

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/scheme"
)

// Cluster holds kubectl's usual flags. Nothing is read or dialled until it is asked for.
type Cluster struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	cmd        *cobra.Command
}

// AddFlags adds --kubeconfig and --context.
func (c *Cluster) AddFlags(cmd *cobra.Command) {
	c.cmd = cmd
	cmd.Flags().StringVar(&c.kubeconfig, "kubeconfig", "", "path to the kubeconfig file")
	cmd.Flags().StringVar(&c.overrides.CurrentContext, "context", "", "the kubeconfig context to use")
	cmdutil.CompleteFlag(cmd, "context", c.completeContexts)
}

// AddNamespacedFlags adds --kubeconfig, --context and -n.
func (c *Cluster) AddNamespacedFlags(cmd *cobra.Command) {
	c.AddFlags(cmd)
	cmd.Flags().StringVarP(&c.overrides.Context.Namespace, "namespace", "n", "", "the namespace, if not the context's")
	cmdutil.CompleteFlag(cmd, "namespace", c.completeNamespaces)
}

func (c *Cluster) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &c.overrides)
}

// Config returns the chosen cluster's settings, or in a pod those of its own cluster.
func (c *Cluster) Config() (*rest.Config, error) {
	config, err := c.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: pass --kubeconfig or set KUBECONFIG")
	} else if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// The API server's priority and fairness does the throttling.
	config.QPS = -1
	return config, nil
}

// Connection is a client and the namespace to use it in.
type Connection struct {
	client.WithWatch
	Config    *rest.Config
	Namespace string
	// NamespaceGiven says that Namespace came from -n and not from the context.
	NamespaceGiven bool
	// Core is for what the other client cannot do: logs and exec.
	Core corev1client.CoreV1Interface

	cluster *Cluster
}

// Connect makes a client that reads straight from the API server.
func (c *Cluster) Connect() (*Connection, error) {
	config, err := c.Config()
	if err != nil {
		return nil, err
	}
	config.WarningHandler = warningWriter{cmdutil.Streams{Err: c.cmd.ErrOrStderr()}}
	connection := &Connection{Config: config, cluster: c}
	if connection.Namespace, connection.NamespaceGiven, err = c.loader().Namespace(); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if connection.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: scheme.New()}); err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	if connection.Core, err = corev1client.NewForConfig(config); err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	return connection, nil
}

// Key names an object in the connection's namespace.
func (c *Connection) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: c.Namespace, Name: name}
}

type warningWriter struct{ cmdutil.Streams }

func (w warningWriter) HandleWarningHeader(_ int, _, message string) { w.Warnf("%s", message) }

// Suggest returns a command line of snug's that reaches the same cluster and namespace.
func (c *Connection) Suggest(args ...string) string {
	return c.commandLine(c.cluster.cmd.Root().DisplayName(), args)
}

// SuggestKubectl is Suggest for a command line of kubectl's.
func (c *Connection) SuggestKubectl(args ...string) string { return c.commandLine("kubectl", args) }

func (c *Connection) commandLine(program string, args []string) string {
	flag := func(name, value string) {
		if value != "" {
			args = append(args, name, value)
		}
	}
	if c.NamespaceGiven {
		flag("-n", c.Namespace)
	}
	flag("--context", c.cluster.overrides.CurrentContext)
	flag("--kubeconfig", c.cluster.kubeconfig)
	line := program
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		line += " " + arg
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:@=-]+$`)
