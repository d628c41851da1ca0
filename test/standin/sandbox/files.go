package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// SharedFolder is the part of an image that containers mount read-only, since a language's runtime is too large to copy for each.
const SharedFolder = "/opt"

// CopyRoot gives a container its own copy of an image's files. Where the container cannot
// write to them they are hard links. An overlay would be quicker to make, but unmounting
// one flushes the whole disk.
func CopyRoot(image, root string, link bool) error {
	return filepath.Walk(image, func(source string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := root + source[len(image):]
		switch {
		case source == image+SharedFolder && info.IsDir():
			return filepath.SkipDir
		case info.IsDir():
			err = os.Mkdir(target, 0o700)
		case link || info.Mode()&fs.ModeSymlink != 0:
			return os.Link(source, target)
		default:
			err = copyFile(source, target)
		}
		if err != nil {
			return err
		}
		owner := info.Sys().(*syscall.Stat_t)
		return SetAccess(target, int(owner.Uid), int(owner.Gid), info.Mode())
	})
}

func copyFile(source, target string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// SetAccess sets a file's mode, and its owner if the stand-in is Privileged. An id of -1 is left alone.
func SetAccess(path string, uid, gid int, mode fs.FileMode) error {
	if Privileged() {
		if err := os.Lchown(path, uid, gid); err != nil {
			return err
		}
	}
	return os.Chmod(path, mode)
}

// DiskUsage returns the space that the files under some folders take.
func DiskUsage(folders ...string) int64 {
	var sum int64
	for _, folder := range folders {
		_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
			if err == nil { // Files come and go while a container runs.
				sum += info.Sys().(*syscall.Stat_t).Blocks * 512
			}
			return nil
		})
	}
	return sum
}

// RemoveAll is os.RemoveAll for a tree in which a container may have left read-only folders.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The second removal reports what is still in the way.
		}
		return nil
	})
	return os.RemoveAll(path)
}
