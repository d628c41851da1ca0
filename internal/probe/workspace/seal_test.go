package workspace

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"snug.dev/snug/internal/probe/protocol"
)

func TestSizeFollowsLinks(t *testing.T) {
	elsewhere := tempDir(t)
	check(t, os.WriteFile(filepath.Join(elsewhere, "data"), make([]byte, 1000), 0o644))
	p := staged(t, tempDir(t), task("a")).write("d/f", "12345").link("again", "d").link("volume", elsewhere).
		link("dangling", "absent").link("self", "self").link("d/up", "..").link("top", "/").link("kernel", "/proc")
	if got := p.seal().Bytes; got != 5+5+1000 {
		t.Errorf("size = %d, want 1010", got)
	}
}

func TestLinksThatMultiplyAreCutShort(t *testing.T) {
	p := staged(t, tempDir(t), task("a")).write("0/f", "1")
	for level := 1; level <= 30; level++ { // The last folder shows 2^30 files.
		p.link(fmt.Sprint(level, "/a"), fmt.Sprint("../", level-1)).link(fmt.Sprint(level, "/b"), fmt.Sprint("../", level-1))
	}
	entries := sizeEntries(p.write("plain", strings.Repeat("x", 900)).out(""), []string{"30", "plain"}, 500, p.warn)
	if len(p.warnings) != 1 || entries[0] != (entry{"plain", 900}) || entries[1].size == 0 {
		t.Errorf("entries %v and warnings %q, want the plain file whole, a part of the rest, and a warning", entries, p.warnings)
	}
}

func TestTaskCanReportItsOwnSize(t *testing.T) {
	p := staged(t, tempDir(t), task("a")).write("f", "1")
	for _, content := range []string{"4096", "   4096\n", "\ufeff4096\r\n"} {
		if got := p.write("../"+sizeName, content).seal().Bytes; got != 4096 {
			t.Errorf("%q gives %d", content, got)
		}
	}
	for _, content := range []string{"", "-1", "4 GB", "1e3", "9223372036854775807"} {
		_, err := p.write("../"+sizeName, content).trySeal()
		wantError(t, err, "$SNUG_OUTPUT_SIZE_FILE holds")
	}
}

func TestLinksSurviveThePodAndTheMountPoint(t *testing.T) {
	claim, volume := tempDir(t), tempDir(t)
	check(t, os.WriteFile(filepath.Join(claim, "own data"), []byte("own"), 0o644))
	check(t, os.WriteFile(filepath.Join(volume, "ref"), []byte("ref"), 0o644))
	staged(t, claim, task("a")).write("f", "a").link("ref", volume+"/ref").seal()
	staged(t, claim, item("b", 0, 0, "x", "y")).write("f", "b").seal()

	p := staged(t, claim, task("c", single("a"), fanned("b", 1)))
	// As in a pod, the attempt's folder is also mounted at a path of its own.
	home, mount := p.Attempt, filepath.Join(tempDir(t), "attempt")
	check(t, os.Rename(home, mount))
	p.Attempt = mount
	p.write("f", "c").link("deep/in", p.In+"/a/f").link("via-input", p.In+"/a/ref").link("folder", p.In+"/b").
		link("out", p.out("f")).link("chain", p.out("deep/in")).link("relative", "f").link("claim", claim+"/own data")
	check(t, withRoot(mount, func(attempt *os.Root) error { return p.publish(attempt, p.order) }))
	check(t, os.Rename(mount, home))

	moved := filepath.Join(tempDir(t), "elsewhere")
	check(t, errors.Join(os.RemoveAll(p.In), os.Rename(claim, moved)))
	wantContents(t, filepath.Join(moved, runDir, "c/0/0/out"), map[string]string{
		"f": "c", "deep/in": "a", "via-input": "ref", "folder/x/y/f": "b", "out": "c", "chain": "a", "relative": "c", "claim": "own",
	})
}

func TestEntriesAreListedLargestFirst(t *testing.T) {
	claim := tempDir(t)
	order := task("split")
	order.ListEntries = true
	p := staged(t, claim, order)
	if got := p.seal().Entries; got == nil || got.Count != 0 {
		t.Errorf("an empty output has entries %+v", got)
	}
	output := p.write("b", "12").write("a\n$(X)", "12").write(".hidden", "").write("dir/1", "123").write("dir/2", "4").seal()
	if diff := cmp.Diff(&protocol.Entries{Count: 4, Sizes: []int64{4, 2, 2, 0}}, output.Entries); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
	lookUp := func(position int) (*Item, error) {
		return p.LookUpItem(protocol.Order{RunDir: runDir, Item: &protocol.Item{EntryOf: &order.Attempt, Entry: position}})
	}
	for position, want := range []string{"dir", "a\n$(X)", "b", ".hidden"} {
		if got, err := lookUp(position); err != nil || got.Name != want || *got.Bytes != output.Entries.Sizes[position] {
			t.Errorf("entry %d = %+v (%v), want %q", position, got, err, want)
		}
	}
	_, err := lookUp(4)
	wantError(t, err, "only 4 entries")
}

func TestEntryListKeepsAnyNameAndRefusesACutFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) entry {
			name := rapid.SliceOfN(rapid.Byte(), 1, maxNameBytes).Draw(t, "name")
			return entry{string(name), rapid.Int64Range(0, protocol.MaxBytes).Draw(t, "size")}
		}), 1, 20).Draw(t, "entries")
		list := encodeEntries(entries)
		for position, want := range entries {
			if got, err := decodeEntry(bytes.NewReader(list), position); err != nil || got != want {
				t.Fatalf("entry %d = %v (%v), want %v", position, got, err, want)
			}
		}
		cut := list[:rapid.IntRange(0, len(list)-1).Draw(t, "cut")]
		if got, err := decodeEntry(bytes.NewReader(cut), len(entries)-1); err == nil {
			t.Fatalf("a cut list gave %v", got)
		}
	})
}

func TestTooManyEntriesAreRefused(t *testing.T) {
	_, err := Layout{}.describe(nil, protocol.Order{ListEntries: true}, make([]string, protocol.MaxEntries+1), nil)
	wantError(t, err, "100001 entries")
}

func TestDigestSeesOnlyContent(t *testing.T) {
	claim, number := tempDir(t), 0
	digestOf := func(fill func(*pod)) string {
		number++
		p := staged(t, claim, protocol.Order{Attempt: protocol.Attempt{Task: "a", Number: number}, Digest: true})
		fill(p)
		return p.seal().Digest
	}
	first := digestOf(func(p *pod) { p.write("a", "12").write("b", "12") })
	if got := digestOf(func(p *pod) { p.write("b", "12").link("a", p.out("b")) }); got != first {
		t.Errorf("another attempt with the same content has digest %s, want %s", got, first)
	}
	seen := map[string]string{first: "the first"}
	for name, fill := range map[string]func(*pod){
		"other bytes":       func(p *pod) { p.write("a", "12").write("b", "13") },
		"another name":      func(p *pod) { p.write("a", "12").write("c", "12") },
		"a moved boundary":  func(p *pod) { p.write("a", "121").write("b", "2") },
		"nothing":           func(*pod) {},
		"an empty file":     func(p *pod) { p.write("a", "") },
		"an empty folder":   func(p *pod) { check(t, os.Mkdir(p.out("a"), 0o755)) },
		"a pipe":            func(p *pod) { check(t, syscall.Mkfifo(p.out("a"), 0o644)) },
		"a link outside":    func(p *pod) { p.link("a", "/dev/zero") },
		"another such link": func(p *pod) { p.link("a", "/dev/null") },
	} {
		digest := digestOf(fill)
		if twin, ok := seen[digest]; ok {
			t.Errorf("%s has the digest of %s", name, twin)
		}
		seen[digest] = name
	}
}

func TestPackHoldsOnlyPlainFilesFromTheWorkspace(t *testing.T) {
	claim, outside := tempDir(t), filepath.Join(tempDir(t), "other")
	check(t, os.WriteFile(outside, []byte("not for the archive"), 0o644))
	a := staged(t, claim, task("a")).write("d/f", "1").link("copy", "d/f").link("outside", outside).link("loop", ".").link("broken", "x")
	check(t, syscall.Mkfifo(a.out("pipe"), 0o644))
	a.seal()
	staged(t, claim, item("b", 0, 0, "é\n", "")).write("empty", "").seal()

	p := staged(t, claim, task("", single("a"), fanned("b", 1)))
	var stream bytes.Buffer
	check(t, p.Pack(&stream, p.warn))
	var got []string
	for archive := tar.NewReader(&stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		check(t, err)
		content, err := io.ReadAll(archive)
		check(t, err)
		got = append(got, fmt.Sprintf("%c %s=%s", header.Typeflag, header.Name, content))
	}
	want := []string{"5 a/=", "0 a/copy=1", "5 a/d/=", "0 a/d/f=1", "5 b/=", "5 b/é\n/=", "0 b/é\n/empty="}
	if diff := cmp.Diff(want, got); diff != "" || len(p.warnings) != 4 {
		t.Errorf("warnings %q, want four; archive (-want +got):\n%s", p.warnings, diff)
	}
}
