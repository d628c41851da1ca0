// Package images keeps the unpacked images that the stand-in's containers run from.
package images

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"snug.dev/snug/test/standin/sandbox"
)

// ErrNotLoaded means that the store has no image of that name.
var ErrNotLoaded = errors.New("the image is not loaded")

var platform = v1.Platform{OS: "linux", Architecture: runtime.GOARCH}

// Store is a folder with a folder for each image and a link for each name. Both appear
// by a rename, so one process can load while another reads.
type Store struct{ Dir string }

// Image is an unpacked image.
type Image struct {
	ID     string
	Root   string
	Config v1.Config
}

// Get looks an image up by any spelling of its name.
func (s Store) Get(image string) (Image, error) {
	ref, err := name.ParseReference(image)
	if err != nil {
		return Image{}, err
	}
	folder, err := filepath.EvalSymlinks(s.link(ref))
	if errors.Is(err, fs.ErrNotExist) {
		return Image{}, ErrNotLoaded
	} else if err != nil {
		return Image{}, err
	}
	config, err := os.ReadFile(filepath.Join(folder, "config.json"))
	if err != nil {
		return Image{}, err
	}
	found := Image{ID: "sha256:" + filepath.Base(folder), Root: filepath.Join(folder, "root")}
	return found, json.Unmarshal(config, &found.Config)
}

// Pull fetches an image from a registry on loopback. The stand-in reaches no other.
func (s Store) Pull(ctx context.Context, image string) error {
	ref, err := name.ParseReference(image)
	if err != nil {
		return err
	}
	if !onLoopback(ref.Context().RegistryStr()) {
		return errors.New("the stand-in kubelet pulls only from a registry on loopback; " +
			"load the image with hack/cluster.sh load, and use imagePullPolicy IfNotPresent")
	}
	found, err := remote.Image(ref, remote.WithContext(ctx), remote.WithPlatform(platform))
	if err != nil {
		return err
	}
	return s.add(ref, found)
}

func onLoopback(registry string) bool {
	host := (&url.URL{Host: registry}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

func (s Store) link(ref name.Reference) string {
	return filepath.Join(s.Dir, "names", url.PathEscape(ref.Name()))
}

func (s Store) add(ref name.Reference, image v1.Image) error {
	id, err := image.ConfigName()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.link(ref)), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(s.Dir, "loading-")
	if err != nil {
		return err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // It goes with the cluster at the latest.

	folder := filepath.Join(s.Dir, id.Hex)
	if _, err := os.Stat(folder); err != nil {
		if err := unpack(image, filepath.Join(scratch, "image")); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(scratch, "image"), folder); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	link := filepath.Join(scratch, "link")
	if err := os.Symlink(folder, link); err != nil {
		return err
	}
	return os.Rename(link, s.link(ref))
}
