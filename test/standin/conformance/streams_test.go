package conformance

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

func TestLogsCanBeFollowedFromTheirTail(t *testing.T) {
	s := newSpace(t)
	s.create(`containers: [{name: main, args: ["seq 5; until test -e /go; do sleep 0.1; done; printf end"]}]`)
	s.awaitLog("5")
	follow := s.command("logs", "pod", "--follow", "--tail=2")
	pipe, err := follow.StdoutPipe()
	s.must(errors.Join(err, follow.Start()))

	early := make([]byte, 4)
	_, err = io.ReadFull(pipe, early)
	s.must(err)
	equal(s, "while it runs", string(early), "4\n5\n")
	_ = s.command("exec", "pod", "--", "touch", "/go").Run() // The container may end before the command does.
	late, err := io.ReadAll(pipe)
	s.must(errors.Join(err, follow.Wait()))
	equal(s, "afterwards", string(late), "end")
}

func TestExecCarriesBytesAndExitCodes(t *testing.T) {
	s := newSpace(t)
	s.create(`{terminationGracePeriodSeconds: 1, securityContext: {runAsUser: 1000},
		containers: [{name: main, args: ["` + idle + `"], env: [{name: WORD, value: inherited}]}]}`)
	s.awaitLog("started")

	binary := strings.Repeat("\x00\xff\r\n", 1<<20)
	if got := s.kubectl(binary, "exec", "--stdin", "pod", "--", "cat"); got != binary {
		s.Errorf("cat returned %d bytes that differ from the %d sent", len(got), len(binary))
	}
	equal(s, "identity", s.kubectl("", "exec", "pod", "--", "sh", "-c", "id -u; echo $WORD"), "1000\ninherited\n")
	failure, ok := errors.AsType[*exec.ExitError](s.command("exec", "pod", "--", "sh", "-c", "exit 7").Run())
	if !ok || failure.ExitCode() != 7 {
		s.Errorf("got %v, want exit code 7", failure)
	}
}

func TestPortForward(t *testing.T) {
	s := newSpace(t)
	s.create(`{terminationGracePeriodSeconds: 1, containers: [{name: main, args: ["echo page > /tmp/index.html; httpd -p 8080 -h /tmp; ` + idle + `"]}]}`)
	s.awaitLog("started")
	s.kubectl("", "wait", "pod/pod", "--for=condition=Ready")
	forward := s.command("port-forward", "pod", "--address=127.0.0.1", ":8080")
	pipe, err := forward.StdoutPipe()
	s.must(errors.Join(err, forward.Start()))
	announcement, err := bufio.NewReader(pipe).ReadString('>') // Forwarding from ADDRESS -> 8080
	s.must(err)

	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://"+strings.Fields(announcement)[2], nil)
	s.must(err)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	s.must(err)
	equal(s, "page", string(page), "page\n")
}
