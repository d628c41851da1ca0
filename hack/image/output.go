package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// save writes an image for this host. It is unpacked again at once, so it is not compressed.
func save(image, archive string, c contents) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return err
	}
	built, err := c.image(runtime.GOARCH, gzip.NoCompression)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(archive, tag, built)
}

func snugIndex(dirs []string) (v1.ImageIndex, error) {
	var index v1.ImageIndex = empty.Index
	for _, dir := range dirs {
		platform := &v1.Platform{OS: "linux", Architecture: filepath.Base(dir)}
		image, err := snugContents(dir).image(platform.Architecture, gzip.DefaultCompression)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index, nil
}

func release(image, archive string, dirs []string) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return err
	}
	index, err := snugIndex(dirs)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "image")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	folder, err := layout.Write(scratch, empty.Index)
	if err != nil {
		return err
	}
	err = folder.AppendIndex(index, layout.WithAnnotations(map[string]string{
		"org.opencontainers.image.ref.name": tag.TagStr(),
		// containerd looks an image up by this name, with Docker Hub spelled its way.
		"io.containerd.image.name": strings.Replace(tag.Name(), name.DefaultRegistry, "docker.io", 1),
	}))
	if err != nil {
		return err
	}
	return archiveFolder(scratch, archive)
}

func archiveFolder(folder, archive string) error {
	files := contents{entries: map[string]entry{}}
	err := filepath.WalkDir(folder, func(path string, found fs.DirEntry, err error) error {
		if err == nil && !found.IsDir() {
			files.entries[strings.TrimPrefix(path, folder)] = entry{source: path}
		}
		return err
	})
	if err != nil {
		return err
	}
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	return errors.Join(files.writeTar(file), file.Close())
}

// push logs in as Docker or Podman would.
func push(image string, dirs []string) (string, error) {
	// With no default registry, a bare name cannot end up on Docker Hub by mistake.
	tag, err := name.NewTag(image, name.WithDefaultRegistry(""))
	if err != nil {
		return "", err
	}
	if tag.RegistryStr() == "" {
		return "", fmt.Errorf("%s names no registry; write it as registry.example.com/%[1]s", image)
	}
	index, err := snugIndex(dirs)
	if err != nil {
		return "", err
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("pushing %s: %w", image, err)
	}
	digest, err := index.Digest()
	return tag.Name() + "@" + digest.String(), err
}
