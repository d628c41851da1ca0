package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"snug.dev/snug/internal/packed"
	"snug.dev/snug/internal/probe/protocol"
)

func wantContents(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", dir, diff)
	}
}

func TestInputsAreTheAcceptedOutputs(t *testing.T) {
	claim := tempDir(t)
	const odd = "a b'\"$(X)\né"
	staged(t, claim, task("ref")).write("genome", "ACGT").write("empty", "").seal()
	staged(t, claim, item("align", 0, 0, odd, "")).write("f", "first").seal()
	staged(t, claim, item("align", 1, 0, "s2", "")).write("f", "lost").seal()
	staged(t, claim, item("align", 1, 2, "s2", "")).write("f", "won").seal()
	staged(t, claim, item("call", 0, 0, "s1", "chr1")).write("f", "11").seal()
	staged(t, claim, item("call", 1, 0, "s1", "chr2")).write("f", "12").seal()
	staged(t, claim, item("call", 2, 0, "s2", "chr1")).write("f", "another group's").seal()

	second := protocol.Input{Task: "align", FannedOut: true, First: 1, Count: 1, Winners: packed.Table{1: 2}.Encode()}
	p := staged(t, claim, task("merge", single("ref"), fanned("align", 1), second, second, fanned("call", 2), fanned("none", 0)))
	check(t, p.stage()) // An init container can run twice.
	wantContents(t, p.In, map[string]string{
		"ref/genome": "ACGT", "ref/empty": "", "align/" + odd + "/f": "first", "align/s2/f": "won",
		"call/s1/chr1/f": "11", "call/s1/chr2/f": "12", "none": "/",
	})
}

func TestLargeInputsKeepTheirLinksShort(t *testing.T) {
	claim := tempDir(t)
	fillFanOut(t, claim, manyLinks)
	p := staged(t, claim, task("merge", fanned("wide", manyLinks)))
	target, err := os.Readlink(filepath.Join(p.In, "wide/item-999"))
	if want := p.In + "/.wide/999/0/out"; err != nil || target != want {
		t.Errorf("the link leads to %q (%v), want %q", target, err, want)
	}
	p.link("all", p.In).seal()
	if got := contents(t, p.out("")); len(got) != manyLinks || got["all/wide/item-999"] != "/" {
		t.Errorf("a link to all inputs shows %d folders, want %d", len(got), manyLinks)
	}
}

func fillFanOut(t testing.TB, claim string, count int) {
	for index := range count {
		dir := filepath.Join(claim, protocol.Attempt{Task: "wide", Index: index}.Dir(runDir))
		check(t, os.MkdirAll(filepath.Join(dir, outName), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, itemName), []byte("item-"+strconv.Itoa(index)), 0o644))
	}
}

func TestStageStartsAfreshAndIsOpenToEveryUser(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	claim := tempDir(t)
	failed := staged(t, claim, item("a", 3, 0, "x", "")).write("deep/half", "1")
	check(t, os.Chmod(failed.out("deep"), 0o500))
	running := staged(t, claim, item("a", 3, 1, "x", "")).write("f", "running")
	staged(t, claim, item("a", 3, 2, "x", "")).write("stale", "1")

	order := item("a", 3, 2, "x", "")
	order.Prune = []int{0}
	p := staged(t, claim, order)
	wantContents(t, filepath.Dir(running.Attempt), map[string]string{"1/item": "x\x00", "1/out/f": "running", "2/item": "x\x00", "2/out": "/"})

	p.write("private/f", "1").seal()
	for name := p.out("private"); name != claim; name = filepath.Dir(name) {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o777 {
			t.Errorf("%s: %v, %v; want a folder that every user can empty", name, info.Mode(), err)
		}
	}
	for _, name := range []string{p.out("private/f"), p.out("../item")} {
		if info, err := os.Stat(name); err != nil || info.Mode()&0o444 != 0o444 {
			t.Errorf("%s: %v, %v; want a file that every user can read", name, info.Mode(), err)
		}
	}
}

func TestStageWithoutAWorkspace(t *testing.T) {
	p := &pod{Layout: Layout{Attempt: tempDir(t), In: "/absent/in", Claim: "/absent/claim"}, t: t, order: item("a", 0, 0, "x", "")}
	p.order.Digest = true
	check(t, p.stage())
	if output := p.write("f", "123").link("l", p.out("f")).seal(); output.Bytes != 6 || output.Digest == "" {
		t.Errorf("output = %+v, want 6 bytes and a digest", output)
	}
}

func TestStageNamesWhatIsWrong(t *testing.T) {
	claim := tempDir(t)
	staged(t, claim, item("twins", 0, 0, "x", ""))
	staged(t, claim, item("twins", 1, 0, "x", ""))
	staged(t, claim, item("renamed", 0, 0, "x", "")).write("../item", "../up")
	piped := staged(t, claim, item("piped", 0, 0, "x", ""))
	check(t, os.Remove(piped.out("../item")))
	check(t, syscall.Mkfifo(piped.out("../item"), 0o644))
	for want, order := range map[string]protocol.Order{
		`"a/b" cannot name a folder`:   item("t", 0, 0, "a/b", ""),
		`".." cannot name a folder`:    item("t", 0, 0, "a", ".."),
		`"../up" cannot name a folder`: task("t", fanned("renamed", 1)),
		"is not a plain file":          task("t", fanned("piped", 1)),
		"it has been removed":          task("t", single("gone")),
		"two items are both named":     task("t", fanned("twins", 2)),
		"packed table":                 task("t", protocol.Input{Task: "twins", Count: 1, Winners: []byte("\xff")}),
	} {
		wantError(t, newPod(t, claim, order).stage(), want)
	}
	wantError(t, withAdvice(&fs.PathError{Op: "mkdir", Path: "runs", Err: syscall.EACCES}), "set fsGroup")
}

func TestLinksLeadNoWriteOrRemovalOutside(t *testing.T) {
	claim, outside := tempDir(t), tempDir(t)
	precious := filepath.Join(outside, "precious")
	check(t, os.WriteFile(precious, []byte("kept"), 0o600))

	order := item("a", 0, 0, "x", "")
	order.ListEntries = true
	p := staged(t, claim, order).link("dir", outside).link("file", precious).link("../entries", precious)
	check(t, os.Remove(p.out("../item")))
	p.link("../item", precious).seal()
	check(t, p.Discard())

	check(t, os.Remove(p.out("")))
	check(t, os.Symlink(outside, p.out("")))
	_, err := p.trySeal()
	wantError(t, err, "removed or replaced $SNUG_OUT")
	wantError(t, newPod(t, claim, task("b", fanned("a", 1))).stage(), "is not a folder")
	check(t, p.Discard())

	check(t, os.Symlink(outside, filepath.Join(claim, runDir, "c")))
	if newPod(t, claim, task("c")).stage() == nil {
		t.Error("an attempt was staged through a link that leaves the workspace")
	}

	wantContents(t, outside, map[string]string{"precious": "kept"})
	if info, err := os.Stat(precious); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file outside now has mode %v (%v)", info.Mode(), err)
	}
}

func TestPruneKeepsOnlyWinners(t *testing.T) {
	claim := tempDir(t)
	for index := range 3 {
		for number := range 2 {
			staged(t, claim, protocol.Order{Attempt: protocol.Attempt{Task: "a", Index: index, Number: number}})
		}
	}
	input := fanned("a", 3)
	input.Winners = packed.Table{1: 1, 2: 7}.Encode()
	p := newPod(t, claim, task("", input))
	check(t, p.Prune(p.order, p.warn))
	// Item 2 has no attempt 7, so nothing of it is touched.
	wantContents(t, filepath.Join(claim, runDir, "a"), map[string]string{"0/0/out": "/", "1/1/out": "/", "2/0/out": "/", "2/1/out": "/"})
	if len(p.warnings) != 1 {
		t.Errorf("warnings = %q, want one for item 2", p.warnings)
	}
}

func BenchmarkStageLargestFanOut(b *testing.B) {
	claim := tempDir(b)
	fillFanOut(b, claim, protocol.MaxEntries)
	for b.Loop() {
		staged(b, claim, task("merge", fanned("wide", protocol.MaxEntries)))
	}
}
