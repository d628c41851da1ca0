// Command snug sizes workflow tasks from what earlier tasks used.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"snug.dev/snug/internal/cli"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/daemon"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A later signal ends a command that is stuck. One that comes at once is an echo, as from timeout(1).
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	streams := cmdutil.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	code := cli.Main(ctx, os.Args, streams, daemon.Commands(streams)...)
	stop()
	os.Exit(code)
}
