package trace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// ReadFiles reads files, and every file under a folder, in parallel. Each gives one
// trace, except that files that are parts of one history are joined: all Snakemake
// benchmarks, the PBS logs of one folder, and BOINC results with their workunits.
// The path "-" stands for Options.Stdin.
func ReadFiles(ctx context.Context, paths []string, opts Options) ([]*Trace, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	builders, faults := make([]*builder, len(files)), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			builders[i], faults[i] = buildFile(ctx, file, opts)
			return faults[i]
		})
	}
	if group.Wait() != nil {
		// The first in order, so that the message does not depend on timing.
		return nil, cmp.Or(faults...)
	}
	builders = joinParts(joinWorkunits(builders))
	separateNames(builders)
	traces := make([]*Trace, len(builders))
	for i, b := range builders {
		if traces[i], err = b.result(); err != nil {
			return nil, err
		}
	}
	return traces, nil
}

func expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		found, err := filesUnder(path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: the folder holds no files", path)
		}
		files = append(files, found...)
	}
	return withoutRepeats(files), nil
}

// withoutRepeats keeps a file that is named twice, or along with its folder, from counting twice.
func withoutRepeats(files []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		if absolute, err := filepath.Abs(file); err == nil {
			file = absolute
		}
		repeated := seen[file]
		seen[file] = true
		return repeated
	})
}

// filesUnder leaves out hidden entries, such as the ..data of a mounted ConfigMap.
func filesUnder(folder string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "lost+found")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir():
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	return files, err
}

func joinParts(builders []*builder) []*builder {
	var sets [][]*builder
	setOf := map[string]int{}
	for _, b := range builders {
		key := string(b.Format)
		if b.Format == PBS {
			key += filepath.Dir(b.Path)
		}
		if i, ok := setOf[key]; ok && (b.Format == PBS || b.Format == Snakemake) {
			sets[i] = append(sets[i], b)
			continue
		}
		setOf[key], sets = len(sets), append(sets, []*builder{b})
	}
	joined := make([]*builder, len(sets))
	for i, parts := range sets {
		joined[i] = join(parts)
	}
	return joined
}

// join makes one run of several files, named after the folder that they share.
func join(parts []*builder) *builder {
	if len(parts) == 1 {
		return parts[0]
	}
	folder := sharedFolder(parts)
	whole := newBuilder(folder, parts[0].opts)
	whole.Format = parts[0].Format
	if absolute, err := filepath.Abs(folder); err == nil {
		whole.Name = filepath.Base(absolute)
	}
	for _, part := range parts {
		for _, skip := range part.Skipped {
			skip.FirstFile = filepath.Base(part.Path)
			whole.countSkipped(skip)
		}
		for _, warning := range part.Warnings {
			if warning != typeFromPathWarning {
				warning = filepath.Base(part.Path) + ": " + warning
			}
			if !slices.Contains(whole.Warnings, warning) {
				whole.Warnings = append(whole.Warnings, warning)
			}
		}
		part.rename(whole.Name)
		whole.Records = append(whole.Records, part.Records...)
	}
	indexIDs(whole.Records)
	return whole
}

func sharedFolder(parts []*builder) string {
	folder := filepath.Dir(parts[0].Path)
	for _, part := range parts {
		for !strings.HasPrefix(part.Path, folder+string(filepath.Separator)) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// separateNames tells run1/trace.txt from run2/trace.txt, whose ids would collide.
func separateNames(builders []*builder) {
	uses := map[string]int{}
	for _, b := range builders {
		uses[b.Name]++
	}
	for _, b := range builders {
		if uses[b.Name] > 1 {
			b.rename(filepath.ToSlash(filepath.Clean(b.Path)))
		}
	}
}

// rename also renames the run that is named after the file.
func (b *builder) rename(name string) {
	for i := range b.Records {
		if r := &b.Records[i]; r.Run == b.Name {
			r.Run = name
		}
	}
	b.Name = name
}
