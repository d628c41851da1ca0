// Package workspace prepares an attempt's folders before its task runs, and seals its output afterwards.
//
// An attempt's folder holds:
//
//	out/         the task's output
//	item         the item's name, a zero byte, and its value of "across"
//	entries      the output's top-level entries, if a fan-out needs them
//	output-size  the output's size, if the task reports it
//
// Tasks choose the names and links in there, so every write, removal and read of content
// goes through an os.Root.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"snug.dev/snug/internal/probe/protocol"
)

const (
	outName     = "out"
	itemName    = "item"
	entriesName = "entries"
	sizeName    = "output-size"

	// Pods of one run have different users, and each must be able to prune what another left.
	openFolder = 0o777
)

// Layout says where a pod's volumes are mounted. The paths are absolute and hold no links.
type Layout struct {
	Tools, In, Attempt, Claim string
}

// PodLayout returns the layout of a real pod.
func PodLayout() Layout {
	return Layout{Tools: protocol.ToolsDir, In: protocol.InDir, Attempt: protocol.AttemptDir, Claim: protocol.WorkspaceDir}
}

// OutputSizeFile returns the file in which a task may write its output's size.
func (l Layout) OutputSizeFile() string { return filepath.Join(l.Attempt, sizeName) }

// withRoot calls use with dir opened as a root.
func withRoot(dir string, use func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(use(root), root.Close())
}

// openRegular refuses pipes and devices, on which a read could wait for ever.
func openRegular(root *os.Root, name string) (*os.File, error) {
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("%q is not a plain file", name), f.Close())
	}
	return f, nil
}

// readSmall reads the start of a file that should hold a line or two.
func readSmall(root *os.Root, name string) (string, error) {
	f, err := openRegular(root, name)
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(io.LimitReader(f, 1024))
	return string(content), errors.Join(err, f.Close())
}

// replaceFile writes a new file in the place of whatever has its name.
func replaceFile(root *os.Root, name string, content []byte) error {
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	if err := root.WriteFile(name, content, 0o644); err != nil {
		return err
	}
	_ = root.Chmod(name, 0o644) // It undoes a strict umask, where the file system has modes.
	return nil
}

// listFolder returns the names in a folder, in no order.
func listFolder(root *os.Root, dir string) ([]string, error) {
	f, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	names, err := f.Readdirnames(0)
	return names, errors.Join(err, f.Close())
}

// walkOwn visits name and all below it, a folder before its content, and follows no link.
// Unlike fs.WalkDir, it takes names that are not UTF-8.
func walkOwn(root *os.Root, name string, visit func(name string, info fs.FileInfo) error) error {
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	if err := visit(name, info); err != nil || !info.IsDir() {
		return err
	}
	if strings.Count(name, "/") > maxDepth {
		return errTooDeep
	}
	children, err := listFolder(root, name)
	for _, child := range children {
		if err == nil {
			err = walkOwn(root, path.Join(name, child), visit)
		}
	}
	return err
}

// remove removes a tree, even one whose folders were made read-only by this user.
func remove(root *os.Root, name string) error {
	if root.RemoveAll(name) == nil {
		return nil
	}
	_ = walkOwn(root, name, func(name string, info fs.FileInfo) error { // The second try reports what matters.
		openToAll(root, name, info)
		return nil
	})
	return root.RemoveAll(name)
}

// openToAll lets every user read a file, or read and empty a folder. Only the owner can do
// that, and some file systems have no modes, so it may do nothing.
func openToAll(root *os.Root, name string, info fs.FileInfo) {
	mode := info.Mode()
	switch {
	case mode.IsDir():
		mode = mode&^fs.ModeSticky | openFolder
	case mode.IsRegular() && mode&0o100 != 0:
		mode |= 0o555
	case mode.IsRegular():
		mode |= 0o444
	}
	if mode != info.Mode() {
		_ = root.Chmod(name, mode)
	}
}

// emptyFolder removes all that it can.
func emptyFolder(root *os.Root, dir string) error {
	names, err := listFolder(root, dir)
	for _, name := range names {
		if removeErr := remove(root, path.Join(dir, name)); err == nil {
			err = removeErr
		}
	}
	return err
}

// within returns file's path relative to dir, if it is dir or lies below it.
func within(dir, file string) (string, bool) {
	rel, err := filepath.Rel(dir, file)
	return rel, err == nil && filepath.IsLocal(rel)
}

// withAdvice adds what to do about the errors that a volume commonly gives.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; user %d is not allowed: set fsGroup in the template's pod security context, "+
			"or make the volume's top folder writable for that user", err, os.Getuid())
	case errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w; the workspace needs a claim that can be mounted for writing", err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w; enlarge the volume, or remove earlier runs from it", err)
	}
	return err
}
