package main

import (
	"archive/tar"
	"bytes"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// contents is what a one-layer image holds. Entries are keyed by their absolute paths.
type contents struct {
	entries map[string]entry
	config  v1.Config
}

// An entry is a copy of source, a link, some text, or else a folder that everyone may write to.
type entry struct{ source, link, text string }

// snugContents must stay the same as the Dockerfile's last stage. The binary is not /snug,
// because pods mount volumes under that path.
func snugContents(dir string) contents {
	return contents{
		entries: map[string]entry{
			"/bin/snug":   {source: filepath.Join(dir, "snug")},
			"/snug-probe": {source: filepath.Join(dir, "snug-probe")},
		},
		config: v1.Config{User: "65532:65532", Env: []string{"PATH=/bin"}, Entrypoint: []string{"/bin/snug"}},
	}
}

// image depends on nothing but the files' contents, so the same files give the same digest.
func (c contents) image(architecture string, compression int) (v1.Image, error) {
	var files bytes.Buffer
	if err := c.writeTar(&files); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open,
		tarball.WithCompressionLevel(compression), tarball.WithCompressedCaching, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, Config: c.config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func (c contents) writeTar(w io.Writer) error {
	folders := map[string]bool{}
	for name := range c.entries {
		for folder := path.Dir(name); folder != "/"; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	archive := tar.NewWriter(w)
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := archive.WriteHeader(header(folder, tar.TypeDir, 0o755)); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.entries)) {
		if err := c.entries[name].write(archive, name); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (e entry) write(archive *tar.Writer, name string) error {
	h, data := header(name, tar.TypeDir, 0o1777), []byte(e.text)
	switch {
	case e.source != "":
		var err error
		if data, err = os.ReadFile(e.source); err != nil {
			return err
		}
		h = header(name, tar.TypeReg, 0o755)
	case e.text != "":
		h = header(name, tar.TypeReg, 0o644)
	case e.link != "":
		h = header(name, tar.TypeSymlink, 0o777)
	}
	h.Size, h.Linkname = int64(len(data)), e.link
	if err := archive.WriteHeader(h); err != nil {
		return err
	}
	_, err := archive.Write(data)
	return err
}

func header(name string, kind byte, mode int64) *tar.Header {
	return &tar.Header{Name: name[1:], Typeflag: kind, Mode: mode, ModTime: time.Unix(0, 0)}
}
