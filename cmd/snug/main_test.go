//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"snug.dev/snug/internal/cli/cmdutil"
)

const asSnug = "SNUG_TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asSnug) != "" {
		main()
	}
	m.Run()
}

// Standard input stays open, so nothing but the signal can end these commands.
func TestASignalEndsACommandThatIsWaiting(t *testing.T) {
	for _, line := range []string{"recommend -", "profile -", "convert -", "eval sizing -", "import - --application a", "run -"} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			t.Run(line+" "+signal.String(), func(t *testing.T) {
				t.Parallel()
				cmd := exec.CommandContext(t.Context(), os.Args[0], strings.Fields(line)...)
				cmd.Env = append(os.Environ(), asSnug+"=1", "KUBECONFIG="+os.DevNull)
				var complaints bytes.Buffer
				cmd.Stderr = &complaints
				in, err := cmd.StdinPipe()
				if err == nil {
					err = cmd.Start()
				}
				if err == nil {
					// This is more than a pipe holds, so the command is reading once the write returns.
					_, err = in.Write([]byte("type,peak_memory_bytes\n" + strings.Repeat("align,1000\n", 50_000)))
				}
				if err == nil {
					err = cmd.Process.Signal(signal)
				}
				if ended := cmd.Wait(); err != nil || cmd.ProcessState.ExitCode() != cmdutil.ExitInterrupted {
					t.Errorf("%v; it ended with %v and said %q", err, ended, &complaints)
				}
			})
		}
	}
}
