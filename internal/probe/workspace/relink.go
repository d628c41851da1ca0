package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"snug.dev/snug/internal/probe/protocol"
)

// change replaces the link at name with a link to target, or with a folder if target is empty.
type change struct{ name, target string }

// relinker plans new targets for links that would resolve only in this pod.
type relinker struct {
	Layout
	// home is where the attempt's folder is within the claim's mount.
	home    string
	changes []change
}

// publish opens the output to other users, and rewrites its links.
func (l Layout) publish(attempt *os.Root, order protocol.Order) error {
	r := relinker{Layout: l, home: filepath.Join(l.Claim, order.Attempt.Dir(order.RunDir))}
	err := walkOwn(attempt, outName, func(name string, info fs.FileInfo) error {
		openToAll(attempt, name, info)
		if info.Mode()&fs.ModeSymlink == 0 || order.RunDir == "" {
			return nil
		}
		text, err := attempt.Readlink(name)
		if err != nil {
			return err
		}
		return r.plan(name, text)
	})
	// A rewritten link no longer resolves through this mount, so none changes until all are planned.
	for _, c := range r.changes {
		if err == nil {
			err = c.apply(attempt)
		}
	}
	return err
}

func (r *relinker) plan(name, text string) error {
	here := filepath.Join(r.Attempt, name)
	target, err := filepath.EvalSymlinks(here)
	if err != nil {
		return nil // A link that leads nowhere is left as it is.
	}
	// A link straight to another volume is the task's own business.
	if filepath.IsAbs(text) && !r.inPodVolume(text) && !r.inPodVolume(target) {
		return nil
	}
	if c := r.linkTo(name, target); c.target != text {
		return r.add(c, target)
	}
	return nil
}

func (r *relinker) inPodVolume(file string) bool {
	for _, dir := range []string{r.In, r.Attempt, r.Claim} {
		if _, ok := within(dir, file); ok {
			return true
		}
	}
	return false
}

// linkTo takes a target that holds no links.
func (r *relinker) linkTo(name, target string) change {
	if _, ok := within(r.In, target); ok {
		return change{name: name}
	}
	if rel, ok := within(r.Attempt, target); ok {
		target = filepath.Join(r.home, rel)
	}
	if _, ok := within(r.Claim, target); ok {
		target, _ = filepath.Rel(filepath.Join(r.home, path.Dir(name)), target) // Both are absolute.
	}
	return change{name, target}
}

// add copies a folder of input links link by link, since it exists only in this pod.
func (r *relinker) add(c change, source string) error {
	r.changes = append(r.changes, c)
	if c.target != "" {
		return nil
	}
	children, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, child := range children {
		if r.isShortCut(source, child.Name()) {
			continue
		}
		target, err := filepath.EvalSymlinks(filepath.Join(source, child.Name()))
		if err != nil {
			return err
		}
		if err := r.add(r.linkTo(path.Join(c.name, child.Name()), target), target); err != nil {
			return err
		}
	}
	return nil
}

// isShortCut recognises the hidden links that the links of a large input go through.
func (l Layout) isShortCut(dir, name string) bool { return dir == l.In && strings.HasPrefix(name, ".") }

func (c change) apply(attempt *os.Root) error {
	if err := attempt.RemoveAll(c.name); err != nil {
		return err
	}
	if c.target != "" {
		return attempt.Symlink(c.target, c.name)
	}
	if err := attempt.Mkdir(c.name, openFolder); err != nil {
		return err
	}
	info, err := attempt.Lstat(c.name)
	if err == nil {
		openToAll(attempt, c.name, info)
	}
	return err
}
