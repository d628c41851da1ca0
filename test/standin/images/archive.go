package images

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// nameAnnotation is where containerd looks for an image's name in an OCI archive.
const nameAnnotation = "io.containerd.image.name"

// Load adds the images of an OCI archive or one from `docker save`, and returns their names.
func (s Store) Load(archive string) ([]string, error) {
	if _, err := os.Stat(archive); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "archive")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	found, err := readDocker(archive)
	if err != nil {
		found, err = readOCI(archive, scratch)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is neither an OCI archive nor one from `docker save`: %w", archive, err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no named image for %s", archive, platform)
	}
	for image, content := range found {
		ref, err := name.ParseReference(image)
		if err == nil {
			err = s.add(ref, content)
		}
		if err != nil {
			return nil, fmt.Errorf("loading %s from %s: %w", image, archive, err)
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

func readDocker(archive string) (map[string]v1.Image, error) {
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	found := map[string]v1.Image{}
	for _, entry := range manifest {
		for _, image := range entry.RepoTags {
			tag, err := name.NewTag(image)
			if err != nil {
				return nil, err
			}
			if found[image], err = tarball.ImageFromPath(archive, &tag); err != nil {
				return nil, err
			}
		}
	}
	return found, err
}

func readOCI(archive, scratch string) (map[string]v1.Image, error) {
	if err := extractFile(archive, scratch); err != nil {
		return nil, err
	}
	top, err := layout.ImageIndexFromPath(scratch)
	if err != nil {
		return nil, err
	}
	manifest, err := top.IndexManifest()
	if err != nil {
		return nil, err
	}
	found := map[string]v1.Image{}
	for _, entry := range manifest.Manifests {
		images, err := imagesOf(top, entry)
		if err != nil {
			return nil, err
		}
		if image := entry.Annotations[nameAnnotation]; image != "" && len(images) > 0 {
			found[image] = images[0]
		}
	}
	return found, nil
}

// imagesOf returns the images of an entry that can run on this host.
func imagesOf(top v1.ImageIndex, entry v1.Descriptor) ([]v1.Image, error) {
	if entry.MediaType.IsImage() {
		image, err := top.Image(entry.Digest)
		return []v1.Image{image}, err
	}
	index, err := top.ImageIndex(entry.Digest)
	if err != nil {
		return nil, err
	}
	return partial.FindImages(index, func(d v1.Descriptor) bool { return d.Platform != nil && d.Platform.Satisfies(platform) })
}

func extractFile(archive, folder string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	return errors.Join(extract(tar.NewReader(file), root), root.Close())
}
