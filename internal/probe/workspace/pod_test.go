package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"snug.dev/snug/internal/probe/protocol"
)

const runDir = "runs/one"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want one with %q", err, want)
	}
}

func tempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

// pod is one attempt's view of a claim.
type pod struct {
	Layout
	t        testing.TB
	order    protocol.Order
	warnings []string
}

func newPod(t testing.TB, claim string, order protocol.Order) *pod {
	order.RunDir = runDir
	attempt := filepath.Join(claim, order.Attempt.Dir(runDir))
	return &pod{Layout: Layout{Tools: tempDir(t), In: tempDir(t), Attempt: attempt, Claim: claim}, t: t, order: order}
}

func staged(t testing.TB, claim string, order protocol.Order) *pod {
	t.Helper()
	p := newPod(t, claim, order)
	check(t, p.stage())
	return p
}

func (p *pod) warn(err error) { p.warnings = append(p.warnings, err.Error()) }

func (p *pod) stage() error { return p.Stage(p.order, p.warn) }

func (p *pod) out(name string) string { return filepath.Join(p.Attempt, outName, name) }

func (p *pod) write(name, content string) *pod {
	p.t.Helper()
	check(p.t, os.MkdirAll(filepath.Dir(p.out(name)), 0o700))
	check(p.t, os.WriteFile(p.out(name), []byte(content), 0o600))
	return p
}

func (p *pod) link(name, target string) *pod {
	p.t.Helper()
	check(p.t, os.MkdirAll(filepath.Dir(p.out(name)), 0o700))
	check(p.t, os.Symlink(target, p.out(name)))
	return p
}

func (p *pod) trySeal() (Output, error) {
	item, err := p.LookUpItem(p.order)
	check(p.t, err)
	return p.Seal(p.order, item, p.warn)
}

func (p *pod) seal() Output {
	p.t.Helper()
	output, err := p.trySeal()
	check(p.t, err)
	return output
}

func task(name string, inputs ...protocol.Input) protocol.Order {
	return protocol.Order{Attempt: protocol.Attempt{Task: name}, Inputs: inputs}
}

func item(task string, index, number int, name, across string) protocol.Order {
	return protocol.Order{
		Attempt: protocol.Attempt{Task: task, Index: index, Number: number},
		Item:    &protocol.Item{Name: name, Across: across},
	}
}

func single(task string) protocol.Input { return protocol.Input{Task: task, Count: 1} }

func fanned(task string, count int) protocol.Input {
	return protocol.Input{Task: task, FannedOut: true, Count: count}
}

// contents maps the files under dir, as seen through links, to what they hold. An empty folder holds "/".
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	var read func(name string)
	read = func(name string) {
		children, err := os.ReadDir(filepath.Join(dir, name))
		if err != nil {
			content, err := os.ReadFile(filepath.Join(dir, name))
			check(t, err)
			found[name] = string(content)
		} else if len(children) == 0 && name != "" {
			found[name] = "/"
		}
		for _, child := range children {
			read(filepath.Join(name, child.Name()))
		}
	}
	read("")
	return found
}
