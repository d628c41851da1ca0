package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"syscall"

	"snug.dev/snug/internal/packed"
	"snug.dev/snug/internal/probe/protocol"
)

// manyLinks is the size of input from which links take a short cut. A target of under
// 60 bytes fits in its inode, and a longer one takes a disk block: 400 MB for 100,000 items.
const manyLinks = 1000

// Install copies the program at source into the tools folder, and writes the ExecScript beside it.
func (l Layout) Install(source string) error {
	err := withRoot(l.Tools, func(tools *os.Root) error {
		// Every user may read the script, whatever the umask is.
		script := path.Base(protocol.ExecScript)
		if err := tools.WriteFile(script, []byte(protocol.ExecScriptText), 0o600); err != nil {
			return err
		}
		if err := tools.Chmod(script, 0o644); err != nil {
			return err
		}
		from, err := os.Open(source) // The probe's own program.
		if err != nil {
			return err
		}
		defer func() { _ = from.Close() }()
		to, err := tools.Create(path.Base(protocol.Probe))
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Chmod(0o755), to.Close())
	})
	if err != nil {
		return fmt.Errorf("installing the probe in %s: %w", l.Tools, withAdvice(err))
	}
	return nil
}

// Stage makes the attempt's folder, prunes failed attempts and links the inputs.
// Trouble with pruning goes to warn. An order that names no task only links its inputs.
func (l Layout) Stage(order protocol.Order, warn func(error)) error {
	// With no umask, a folder is open to other users from the moment that it exists.
	defer syscall.Umask(syscall.Umask(0))
	item, err := l.LookUpItem(order)
	if err != nil {
		return err
	}
	if order.RunDir == "" {
		return withRoot(l.Attempt, func(attempt *os.Root) error {
			return errors.Join(emptyFolder(attempt, "."), fillAttempt(attempt, ".", item))
		})
	}
	return withRoot(l.Claim, func(claim *os.Root) error {
		if order.Attempt.Task != "" {
			pruneFailed(claim, order, warn)
			if err := makeAttempt(claim, order.Attempt.Dir(order.RunDir), item); err != nil {
				return fmt.Errorf("making the attempt's folder in the workspace: %w", withAdvice(err))
			}
		}
		return withRoot(l.In, func(in *os.Root) error { return l.linkInputs(claim, in, order) })
	})
}

func pruneFailed(claim *os.Root, order protocol.Order, warn func(error)) {
	for _, number := range order.Prune {
		failed := order.Attempt
		failed.Number = number
		if err := remove(claim, failed.Dir(order.RunDir)); err != nil {
			warn(fmt.Errorf("a failed attempt was not pruned: %w", err))
		}
	}
}

// makeAttempt makes a new folder rather than emptying an old one, which a pod on a lost
// node might still have mounted.
func makeAttempt(claim *os.Root, dir string, item *Item) error {
	if err := claim.MkdirAll(path.Dir(dir), openFolder); err != nil {
		return err
	}
	if remove(claim, dir) != nil {
		// Another user's private folders cannot be removed, but can be moved out of the way.
		if err := claim.Rename(dir, dir+".stale-"+rand.Text()); err != nil {
			return err
		}
	}
	if err := claim.Mkdir(dir, openFolder); err != nil {
		return err
	}
	return fillAttempt(claim, dir, item)
}

func fillAttempt(root *os.Root, dir string, item *Item) error {
	out := path.Join(dir, outName)
	if err := root.Mkdir(out, openFolder); err != nil {
		return err
	}
	setOpenACL(root, out)
	return item.record(root, dir)
}

func (l Layout) linkInputs(claim, in *os.Root, order protocol.Order) error {
	if err := emptyFolder(in, "."); err != nil {
		return err
	}
	for _, input := range order.Inputs {
		err := l.linkInput(claim, in, order.RunDir, input)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w; it has been removed, or this pod sees another volume than that task did", err)
		}
		if err != nil {
			return fmt.Errorf("linking the output of task %q: %w", input.Task, withAdvice(err))
		}
	}
	return nil
}

func (l Layout) linkInput(claim, in *os.Root, runDir string, input protocol.Input) error {
	winners, err := acceptedAttempts(input)
	if err != nil {
		return err
	}
	if input.FannedOut || input.Count == 0 {
		if err := in.MkdirAll(input.Task, 0o755); err != nil {
			return err
		}
	}
	// Targets are absolute, so that a copy of a link leads to the same place.
	taskDir := filepath.Join(l.Claim, runDir, input.Task)
	if input.Count >= manyLinks {
		if err := in.Symlink(taskDir, "."+input.Task); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		taskDir = filepath.Join(l.In, "."+input.Task)
	}
	for winner := range winners {
		name, err := inputName(claim, winner.Dir(runDir), input)
		if err != nil {
			return err
		}
		target := filepath.Join(taskDir, strconv.Itoa(winner.Index), strconv.Itoa(winner.Number), outName)
		if err := link(in, target, name); err != nil {
			return err
		}
	}
	return nil
}

// inputName returns where under the inputs an attempt's output belongs.
func inputName(claim *os.Root, attemptDir string, input protocol.Input) (string, error) {
	info, err := claim.Lstat(path.Join(attemptDir, outName))
	switch {
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s/%s is not a folder", attemptDir, outName)
	case !input.FannedOut:
		return input.Task, nil
	}
	item, err := readItem(claim, attemptDir)
	return path.Join(input.Task, item.Name, item.Across), err
}

// link makes the link's folder if need be, and accepts a link that is there already.
func link(root *os.Root, target, name string) error {
	err := root.Symlink(target, name)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.Symlink(target, name))
	}
	if errors.Is(err, fs.ErrExist) {
		if existing, _ := root.Readlink(name); existing != target {
			return fmt.Errorf("two items are both named %q", name)
		}
		return nil
	}
	return err
}

func acceptedAttempts(input protocol.Input) (iter.Seq[protocol.Attempt], error) {
	if err := checkName(input.Task); err != nil {
		return nil, err
	}
	numbers, err := packed.Decode(input.Winners)
	return func(yield func(protocol.Attempt) bool) {
		for index := input.First; index < input.First+input.Count; index++ {
			if !yield(protocol.Attempt{Task: input.Task, Index: index, Number: int(numbers[index])}) {
				return
			}
		}
	}, err
}

// Prune removes every attempt at the order's inputs but the accepted ones.
// What cannot be removed goes to warn.
func (l Layout) Prune(order protocol.Order, warn func(error)) error {
	return withRoot(l.Claim, func(claim *os.Root) error {
		for _, input := range order.Inputs {
			winners, err := acceptedAttempts(input)
			if err != nil {
				return fmt.Errorf("pruning task %q: %w", input.Task, err)
			}
			for winner := range winners {
				if err := pruneAround(claim, winner.Dir(order.RunDir)); err != nil {
					warn(fmt.Errorf("item %d of task %q was not pruned: %w", winner.Index, winner.Task, err))
				}
			}
		}
		return nil
	})
}

// pruneAround removes nothing unless the winner is there, so that a mistaken order loses no result.
func pruneAround(claim *os.Root, winnerDir string) error {
	if _, err := claim.Lstat(winnerDir); err != nil {
		return err
	}
	itemDir, winner := path.Split(winnerDir)
	names, err := listFolder(claim, itemDir)
	for _, name := range names {
		if name != winner {
			err = errors.Join(err, remove(claim, path.Join(itemDir, name)))
		}
	}
	return err
}
