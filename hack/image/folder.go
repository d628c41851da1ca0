package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// addFolder copies a runtime such as Java's to target, with the host's libraries that it loads.
// What it has in bin goes on the PATH. A link to a file becomes a copy, and other links are left out.
func (c *contents) addFolder(target, folder string) error {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	var compiled []string
	err = filepath.WalkDir(folder, func(source string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(source); statErr == nil && info.Mode().IsRegular() {
			c.entries[target+source[len(folder):]] = entry{source: source}
			if info.Mode()&0o100 != 0 || strings.HasSuffix(source, ".so") {
				compiled = append(compiled, source)
			}
		}
		return err
	})
	// ldd fails on scripts, and a runtime has optional parts whose libraries are missing.
	listing, lddErr := exec.Command("ldd", compiled...).Output()
	if _, ran := errors.AsType[*exec.ExitError](lddErr); !ran {
		err = errors.Join(err, lddErr)
	}
	for _, library := range listedLibraries(listing) {
		if library = path.Clean(library); !strings.HasPrefix(library, folder+"/") {
			c.entries[library] = entry{source: library}
		}
	}
	if bin := ":" + strings.TrimSuffix(target, "/bin") + "/bin"; !strings.Contains(c.config.Env[0], bin) {
		c.config.Env[0] += bin
	}
	return err
}
