// Command standin runs the local cluster. hack/cluster.sh drives it.
//
//	standin run DIR PROGRAMS            run until signalled, and create DIR/ready once pods can be run
//	standin load DIR ARCHIVE            load the images of a `docker save` archive
//	standin run-vm DIR PROGRAMS CGROUP  the same two, for a real node in a virtual machine
//	standin load-vm DIR ARCHIVE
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
		return run(args[1], cluster.Cluster{Dir: args[1], Programs: args[2]}.RunStandIn)
	case len(args) == 3 && args[0] == "load":
		names, err := cluster.Cluster{Dir: args[1]}.Images().Load(args[2])
		for _, name := range names {
			fmt.Println("Loaded", name)
		}
		return err
	case len(args) == 4 && args[0] == "run-vm":
		return run(args[1], func(ctx context.Context, ready func()) error {
			return cluster.Cluster{Dir: args[1], Programs: args[2]}.RunVM(ctx, args[3], ready)
		})
	case len(args) == 3 && args[0] == "load-vm":
		said, err := cluster.Cluster{Dir: args[1]}.LoadIntoVM(context.Background(), args[2])
		fmt.Print(said)
		return err
	}
	return errors.New("usage: standin run DIR PROGRAMS | run-vm DIR PROGRAMS CGROUP | load DIR ARCHIVE | load-vm DIR ARCHIVE")
}

func run(dir string, serve func(ctx context.Context, ready func()) error) error {
	syscall.Umask(0o022) // Containers of any user must be able to read what is made for them.
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	ctx, fail := context.WithCancelCause(signalled)
	defer fail(nil)
	err := serve(ctx, func() {
		if err := os.WriteFile(filepath.Join(dir, "ready"), nil, 0o600); err != nil {
			fail(err)
		}
	})
	if signalled.Err() == nil {
		err = errors.Join(err, context.Cause(ctx))
	}
	return err
}
