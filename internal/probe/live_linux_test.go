package probe

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"snug.dev/snug/internal/probe/protocol"
)

func TestUseIsReportedWhileTheTaskRuns(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	p := foreignPod(t)
	p.TokenFile = filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(p.TokenFile, []byte("its own\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	// dd holds one block until its input ends.
	cmd := p.command(protocol.Run, protocol.Live, listener.Addr().String(), "--", "sh", "-c", "(head -c 40000000 /dev/zero; cat) | dd of=/dev/null bs=64M iflag=fullblock")
	input := must(cmd.StdinPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The first connection breaks, as at a change of leader.
	must(listener.Accept()).Close()
	conn := must(listener.Accept())
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	if lines.Scan(); lines.Text() != "its own" {
		t.Errorf("the first line is %q", lines.Text())
	}
	for lines.Scan() {
		if must(protocol.ParseReading(lines.Text())).MemoryBytes >= 40_000_000 {
			break
		}
	}
	input.Close()
	_ = cmd.Wait()
	if report := p.report(t, cmd, 0); lines.Text() == "" || report.Unheard || slices.Max(report.SeriesMiB) < 38 {
		t.Errorf("the last reading was %q, and the report is %+v", lines.Text(), report)
	}
}

func TestATaskRunsWhenNobodyListens(t *testing.T) {
	p := foreignPod(t)
	cmd := p.command(protocol.Run, protocol.Live, "127.0.0.1:1", "--", "sleep", "1")
	_ = cmd.Run()
	p.report(t, cmd, 0)
}

// The task sleeps, so all the CPU time is the probe's.
func BenchmarkLiveReports(b *testing.B) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	p := testPod{Pod: Pod{ReportFile: filepath.Join(b.TempDir(), "report"), TokenFile: filepath.Join(b.TempDir(), "token")}}
	if err := os.WriteFile(p.TokenFile, []byte("token"), 0o600); err != nil {
		b.Fatal(err)
	}
	var used time.Duration
	for b.Loop() {
		cmd := p.command(protocol.Run, protocol.Live, listener.Addr().String(), "--", "sleep", "30")
		if err := cmd.Run(); err != nil {
			b.Fatal(err)
		}
		used += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(100*used.Seconds()/b.Elapsed().Seconds(), "probe_live_percent")
}
