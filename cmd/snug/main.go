// Command snug sizes workflow tasks from what earlier tasks used.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"snug.dev/snug/internal/cli"
	"snug.dev/snug/internal/cli/cmdutil"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := cli.Main(ctx, os.Args, cmdutil.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	stop()
	os.Exit(code)
}
