package main

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// programContents gathers busybox, with a link for each applet, and other programs of this
// host with the libraries that they load.
func programContents(programs []string) (contents, error) {
	c := contents{
		entries: map[string]entry{
			"/etc/passwd":  {text: "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n"},
			"/etc/group":   {text: "root:x:0:\nnobody:x:65534:\n"},
			"/etc/hosts":   {text: "127.0.0.1 localhost\n"},
			"/root":        {},
			"/usr/bin/env": {link: "/bin/env"},
			"/tmp":         {},
		},
		config: v1.Config{Env: []string{"PATH=/bin"}, Cmd: []string{"sh"}},
	}
	applets, err := exec.Command("busybox", "--list").Output()
	if err != nil {
		return c, fmt.Errorf("listing busybox's applets: %w", err)
	}
	for _, applet := range strings.Fields(string(applets)) {
		c.entries["/bin/"+applet] = entry{link: "busybox"}
	}
	for _, program := range append([]string{"busybox"}, programs...) {
		if err := c.addProgram(program); err != nil {
			return c, err
		}
	}
	if _, ok := c.entries[entrypoint]; ok {
		c.config.Entrypoint = []string{entrypoint}
	}
	return c, nil
}

// entrypoint becomes the image's entrypoint, if the image has it.
const entrypoint = "/opt/entrypoint"

// addProgram puts a program in /bin, or at PATH if it is given as PATH=PROGRAM. That may also name a folder.
func (c *contents) addProgram(program string) error {
	target := "/bin/" + path.Base(program)
	if at, named, placed := strings.Cut(program, "="); placed {
		if info, err := os.Stat(named); err == nil && info.IsDir() {
			return c.addFolder(at, named)
		}
		target, program = at, named
	}
	source, err := exec.LookPath(program)
	if err != nil {
		return err
	}
	libraries, err := librariesOf(source)
	c.entries[target] = entry{source: source}
	for _, library := range libraries {
		c.entries[path.Clean(library)] = entry{source: library}
	}
	return err
}

var loadedLibrary = regexp.MustCompile(`(?m)(/\S+) \(0x[0-9a-f]+\)$`)

func librariesOf(program string) ([]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, fmt.Errorf("%s is not a compiled Linux program: %w", program, err)
	}
	defer file.Close()
	if !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, nil
	}
	listing, err := exec.Command("ldd", program).Output()
	if err != nil {
		return nil, fmt.Errorf("ldd %s: %w", program, err)
	}
	if strings.Contains(string(listing), "not found") {
		return nil, fmt.Errorf("%s lacks a library:\n%s", program, listing)
	}
	return listedLibraries(listing), nil
}

// listedLibraries reads the output of ldd.
func listedLibraries(listing []byte) (libraries []string) {
	for _, match := range loadedLibrary.FindAllStringSubmatch(string(listing), -1) {
		libraries = append(libraries, match[1])
		// glibc opens this one itself when a thread exits, so ldd does not list it.
		unwinder := path.Join(path.Dir(match[1]), "libgcc_s.so.1")
		if _, err := os.Stat(unwinder); err == nil {
			libraries = append(libraries, unwinder)
		}
	}
	return libraries
}
