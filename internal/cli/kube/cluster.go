// Package kube connects commands to a cluster: kubectl's flags, reading and watching, and completion.
package kube

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/scheme"
)

// Without a kubeconfig, kubectl would send its requests to whatever listens on localhost:8080.
func init() { clientcmd.ClusterDefaults.Server = "" }

// Cluster holds kubectl's flags. Nothing is read or dialled until it is asked for.
type Cluster struct {
	config *genericclioptions.ConfigFlags
	flags  pflag.FlagSet
	cmd    *cobra.Command
}

// AddFlags adds kubectl's flags, but for -n.
func (c *Cluster) AddFlags(cmd *cobra.Command) { c.addFlags(cmd, nil) }

// AddNamespacedFlags adds kubectl's flags.
func (c *Cluster) AddNamespacedFlags(cmd *cobra.Command) {
	c.addFlags(cmd, new(""))
	cmdutil.CompleteFlag(cmd, "namespace", c.completeNamespaces)
}

func (c *Cluster) addFlags(cmd *cobra.Command, namespace *string) {
	c.cmd, c.config = cmd, genericclioptions.NewConfigFlags(false)
	c.config.Namespace, c.config.CacheDir = namespace, nil
	c.config.AddFlags(&c.flags)
	// All twenty would bury the command's own flags in its help.
	c.flags.VisitAll(func(f *pflag.Flag) {
		f.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace"}, f.Name)
	})
	c.flags.Lookup("kubeconfig").Usage = "path to the kubeconfig file; kubectl's other flags, such as --as, work too"
	cmd.Flags().AddFlagSet(&c.flags)
	cmdutil.CompleteFlag(cmd, "context", c.completeContexts)
}

// Config returns the chosen cluster's settings, or in a pod those of its own cluster.
func (c *Cluster) Config() (*rest.Config, error) {
	config, err := c.config.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: pass --kubeconfig or set KUBECONFIG")
	} else if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// The API server's priority and fairness does the throttling.
	config.QPS = -1
	return config, nil
}

// GivenNamespace returns the value of -n, without reading a kubeconfig.
func (c *Cluster) GivenNamespace() string { return *c.config.Namespace }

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
	if connection.Namespace, connection.NamespaceGiven, err = c.config.ToRawKubeConfigLoader().Namespace(); err != nil {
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
	if c.NamespaceGiven {
		args = append(args, "-n", c.Namespace)
	}
	c.cluster.flags.VisitAll(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		// A token, or a proxy's password, must not end up in a log.
		if f.Changed && !slices.Contains([]string{"namespace", "token", "proxy-url"}, f.Name) {
			for _, value := range values {
				args = append(args, "--"+f.Name+"="+value)
			}
		}
	})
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
