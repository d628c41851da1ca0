// Package promtest runs a real Prometheus on loopback, which promtool has filled with the series of synthetic pods.
package promtest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Serve returns the URL of a Prometheus that ends with the test. If the programs are missing, the test is skipped, unless $CI is set.
func Serve(t *testing.T, pods []Pod, flags ...string) string {
	t.Helper()
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
	folder := t.TempDir()
	if err := Fill(t.Context(), folder, pods); err != nil {
		t.Fatal(err)
	}
	url, stop, err := Start(t.Context(), folder, flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop() })
	return url
}

// Fill adds pods to the database in a folder.
func Fill(ctx context.Context, folder string, pods []Pod) error {
	var text []byte
	for i := range pods {
		text = pods[i].appendSeries(text)
	}
	path := filepath.Join(folder, "series.txt")
	if err := os.WriteFile(path, append(text, "# EOF\n"...), 0o600); err != nil {
		return err
	}
	out, err := exec.CommandContext(ctx, "promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=18h", path, filepath.Join(folder, "data")).CombinedOutput()
	if err != nil {
		return fmt.Errorf("promtool: %w: %s", err, out)
	}
	return os.Remove(path)
}

// Start serves the database in a folder until stop is called, which returns the processor time that it took. It scrapes nothing.
func Start(ctx context.Context, folder string, flags ...string) (url string, stop func() time.Duration, err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address := free.Addr().String()
	free.Close()
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return "", nil, err
	}
	defer log.Close()
	server := exec.CommandContext(ctx, "prometheus", append(flags, "--config.file="+os.DevNull, "--web.listen-address="+address,
		"--storage.tsdb.path="+filepath.Join(folder, "data"), "--storage.tsdb.retention.time=100y", "--storage.tsdb.max-block-duration=2h")...)
	server.Stderr = log
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	url, stop = "http://"+address, func() time.Duration {
		_, _ = server.Process.Kill(), server.Wait()
		return server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	}
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		reply, err := http.Get(url + "/-/ready")
		if err != nil {
			return false, nil
		}
		return reply.StatusCode == http.StatusOK, reply.Body.Close()
	})
	if err != nil {
		stop()
		said, _ := os.ReadFile(log.Name())
		return "", nil, fmt.Errorf("waiting for Prometheus: %w: %s", err, said)
	}
	return url, stop, nil
}
