// Command standin runs a cluster whose kubelet is a stand-in. hack/cluster.sh drives it.
//
//	standin run DIR PROGRAMS   run until signalled, and create DIR/ready once pods can be run
//	standin load DIR ARCHIVE   load the images of a `docker save` archive
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"snug.dev/snug/test/standin/cluster"
)

func main() {
	if err := dispatch(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func dispatch(args []string) error {
	switch {
	case len(args) == 3 && args[0] == "run":
		return run(cluster.Cluster{Dir: args[1], Programs: args[2]})
	case len(args) == 3 && args[0] == "load":
		names, err := cluster.Cluster{Dir: args[1]}.Images().Load(args[2])
		for _, name := range names {
			fmt.Println("Loaded", name)
		}
		return err
	}
	return errors.New("usage: standin run DIR PROGRAMS | standin load DIR ARCHIVE")
}

func run(c cluster.Cluster) error {
	syscall.Umask(0o022) // Containers of any user must be able to read what is made for them.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	var readyErr error
	err := c.Run(ctx, func() {
		if readyErr = os.WriteFile(filepath.Join(c.Dir, "ready"), nil, 0o600); readyErr != nil {
			stop()
		}
	})
	return errors.Join(err, readyErr)
}
