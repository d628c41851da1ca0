package images

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"snug.dev/snug/test/standin/sandbox"
)

// unpack writes an image's config.json and root into folder.
func unpack(image v1.Image, folder string) error {
	file, err := image.ConfigFile()
	if err != nil {
		return err
	}
	config, err := json.Marshal(file.Config)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(folder, "root"), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "config.json"), config, 0o600); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Join(folder, "root"))
	if err != nil {
		return err
	}
	defer root.Close()
	files := mutate.Extract(image)
	defer files.Close()
	return extract(tar.NewReader(files), root)
}

func extract(archive *tar.Reader, root *os.Root) error {
	// Upper layers come first, so a hard link may come before the file that it names.
	var links []*tar.Header
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(relative(header.Name)), 0o755); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeLink {
			links = append(links, header)
		} else if err := extractOne(header, archive, root); err != nil {
			return fmt.Errorf("unpacking %s: %w", header.Name, err)
		}
	}
	for _, link := range links {
		if err := root.Link(relative(link.Linkname), relative(link.Name)); err != nil {
			return err
		}
	}
	return nil
}

func extractOne(header *tar.Header, content io.Reader, root *os.Root) error {
	name, mode := relative(header.Name), header.FileInfo().Mode()
	var err error
	switch header.Typeflag {
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeDir:
		err, mode = root.MkdirAll(name, 0o755), mode|0o700
	case tar.TypeReg:
		err, mode = writeFile(root, name, content), mode|0o400
	default:
		return nil // Devices and pipes are of no use in a sandbox.
	}
	if err == nil && sandbox.Privileged() {
		err = root.Lchown(name, header.Uid, header.Gid)
	}
	if err != nil {
		return err
	}
	return root.Chmod(name, mode&(os.ModePerm|os.ModeSticky))
}

func writeFile(root *os.Root, name string, content io.Reader) error {
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func relative(name string) string { return path.Join(".", path.Clean("/"+name)) }
