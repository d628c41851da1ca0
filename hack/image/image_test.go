package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// programsFor makes a folder whose programs hold nothing but the architecture's name.
func programsFor(t *testing.T, architecture string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), architecture)
	must(t, os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "snug"), []byte(architecture), 0o600),
		os.WriteFile(filepath.Join(dir, "snug-probe"), []byte(architecture), 0o600))
	return dir
}

func filesOf(t *testing.T, image v1.Image) map[string]string {
	t.Helper()
	files := map[string]string{}
	for archive := tar.NewReader(mutate.Extract(image)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		content, readErr := io.ReadAll(archive)
		must(t, err, readErr)
		if header.Typeflag == tar.TypeReg {
			files["/"+header.Name] = string(content)
		}
	}
}

func TestTheImageIsWhatTheDockerfileDescribes(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "snug.tar")
	must(t, run([]string{"snug", "snug:dev", archive, programsFor(t, "amd64")}))
	image, err := crane.LoadTag(archive, "snug:dev")
	must(t, err)
	file, err := image.ConfigFile()
	must(t, err)
	got := []string{"ENV " + strings.Join(file.Config.Env, " "), "USER " + file.Config.User,
		`ENTRYPOINT ["` + strings.Join(file.Config.Entrypoint, `", "`) + `"]`}
	for name := range filesOf(t, image) {
		got = append(got, "COPY --from=build /out/"+filepath.Base(name)+" "+name)
	}

	dockerfile, err := os.ReadFile("../../Dockerfile")
	must(t, err)
	_, lastStage, _ := strings.Cut(strings.TrimSpace(string(dockerfile)), "FROM scratch\n")
	want := strings.Split(lastStage, "\n")
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("the image has\n%q\nbut the Dockerfile has\n%q", got, want)
	}
}

func TestTheSameProgramsGiveTheSameArchive(t *testing.T) {
	for _, command := range []string{"snug", "release"} {
		var archives [2][]byte
		for i := range archives {
			path := filepath.Join(t.TempDir(), "snug.tar")
			err := run([]string{command, "snug:dev", path, programsFor(t, "amd64")})
			content, readErr := os.ReadFile(path)
			must(t, err, readErr)
			archives[i] = content
		}
		if !bytes.Equal(archives[0], archives[1]) {
			t.Errorf("two runs of %q differ", command)
		}
	}
}

func TestPushServesEachArchitectureItsOwnPrograms(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New())
	defer server.Close()
	dirs := []string{programsFor(t, "amd64"), programsFor(t, "arm64")}
	pushed, err := push(server.Listener.Addr().String()+"/team/snug:1", dirs)
	must(t, err)
	for _, architecture := range []string{"amd64", "arm64"} {
		image, err := crane.Pull(pushed, crane.WithPlatform(&v1.Platform{OS: "linux", Architecture: architecture}))
		must(t, err)
		must(t, validate.Image(image))
		if got := filesOf(t, image)["/snug-probe"]; got != architecture {
			t.Errorf("%s got the probe for %q", architecture, got)
		}
	}
}

func TestPushNeedsARegistry(t *testing.T) {
	// The folder is missing, so nothing could be sent even without the check.
	if _, err := push("team/snug:1", []string{"missing"}); err == nil || !strings.Contains(err.Error(), "names no registry") {
		t.Errorf("got %v", err)
	}
}

func TestProgramsComeWithTheirLibraries(t *testing.T) {
	if _, err := exec.LookPath("busybox"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux and busybox")
	}
	c, err := programContents([]string{"make"})
	must(t, err)
	if c.entries["/bin/sh"].link != "busybox" || c.entries["/bin/make"].source == "" {
		t.Errorf("sh is %+v and make is %+v", c.entries["/bin/sh"], c.entries["/bin/make"])
	}
	for _, library := range []string{"/ld-", "/libc.", "/libgcc_s."} {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(c.entries)), func(name string) bool { return strings.Contains(name, library) }) {
			t.Errorf("there is no %s* library", library)
		}
	}
	if _, err := programContents([]string{"../image.sh"}); err == nil || !strings.Contains(err.Error(), "not a compiled") {
		t.Errorf("a script gives %v", err)
	}
}

func TestAFolderComesWholeWithItsLibraries(t *testing.T) {
	program, err := exec.LookPath("make")
	if _, missing := exec.LookPath("busybox"); errors.Join(err, missing) != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux, make and busybox")
	}
	folder := t.TempDir()
	must(t, os.Mkdir(folder+"/bin", 0o700), os.Symlink(program, folder+"/bin/make"), os.Symlink("gone", folder+"/dangling"),
		os.WriteFile(folder+"/entrypoint", []byte("#!/bin/sh\n"), 0o700))
	c, err := programContents([]string{"/opt=" + folder})
	must(t, err)
	if _, kept := c.entries["/opt/dangling"]; kept || c.entries["/opt/bin/make"].source == "" {
		t.Errorf("the image has %+v", c.entries)
	}
	if !slices.Equal(c.config.Env, []string{"PATH=/bin:/opt/bin"}) || !slices.Equal(c.config.Entrypoint, []string{"/opt/entrypoint"}) {
		t.Errorf("the image is set to %+v", c.config)
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(c.entries)), func(name string) bool { return strings.Contains(name, "/libc.") }) {
		t.Error("there is no C library")
	}
}
