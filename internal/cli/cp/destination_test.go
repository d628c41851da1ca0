package cp

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func folder(name string) tar.Header { return tar.Header{Name: name + "/", Typeflag: tar.TypeDir} }

// file holds its own name.
func file(name string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o4755, Size: int64(len(name))}
}

func archive(t *testing.T, headers ...tar.Header) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, header := range headers {
		must(t, w.WriteHeader(&header))
		_, err := w.Write([]byte(header.Name)[:header.Size])
		must(t, err)
	}
	must(t, w.Close())
	return data.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// receive copies the task "sort" to new/results under root.
func receive(root string, stream []byte) error {
	d, err := openDestination(filepath.Join(root, "new", "results"), []string{"sort"})
	if err != nil {
		return err
	}
	defer d.close()
	if err := d.unpack(bytes.NewReader(stream)); err != nil {
		return err
	}
	return d.commit()
}

func tree(t *testing.T, root string) []string {
	var paths []string
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths[1:]
}

func TestAWholeCopyAppearsAndIsNeverReplaced(t *testing.T) {
	root, name := t.TempDir(), `sort/a b/$(x) "é"`
	must(t, receive(root, archive(t, folder("sort"), folder("sort/a b"), file(name))))
	if err := receive(root, archive(t, folder("sort"))); err == nil || !strings.Contains(err.Error(), "exists already") {
		t.Errorf("a second copy gave %v", err)
	}
	want := []string{"new", "new/results", "new/results/sort", "new/results/sort/a b", "new/results/" + name}
	if diff := cmp.Diff(want, tree(t, root)); diff != "" {
		t.Fatal(diff)
	}
	path := filepath.Join(root, "new/results", name)
	content, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Stat(path)
	must(t, err)
	if string(content) != name || info.Mode()&(fs.ModeSetuid|0o100) != 0o100 {
		t.Errorf("the file holds %q and has the mode %v", content, info.Mode())
	}
}

func TestABadStreamLeavesNothing(t *testing.T) {
	root := t.TempDir()
	for name, last := range map[string]tar.Header{
		"a parent":        file("sort/../../../x"),
		"an absolute one": file(filepath.Join(root, "x")),
		"another task":    folder("merge"),
		"a repeat":        file("sort/a"),
		"a link":          {Name: "sort/link", Typeflag: tar.TypeSymlink, Linkname: root},
		"a hard link":     {Name: "sort/link", Typeflag: tar.TypeLink, Linkname: "sort/a"},
		"a pipe":          {Name: "sort/pipe", Typeflag: tar.TypeFifo},
	} {
		if err := receive(root, archive(t, folder("sort"), file("sort/a"), last)); err == nil || len(tree(t, root)) > 0 {
			t.Errorf("%s gave %v and left %q", name, err, tree(t, root))
		}
	}
	whole := archive(t, folder("sort"), file("sort/a"), file("sort/b"))
	for cut := 0; cut < len(whole); cut += 256 {
		if err := receive(root, whole[:cut]); err == nil || len(tree(t, root)) > 0 {
			t.Errorf("a cut at %d gave %v and left %q", cut, err, tree(t, root))
		}
	}
}
