// Package manual checks that what the manual shows is accepted by today's product.
package manual

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"snug.dev/snug/internal/cli"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/daemon"
	"snug.dev/snug/test/harness"
	"snug.dev/snug/test/testenv"
)

const root = "../.."

var (
	fenced     = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	command    = regexp.MustCompile(`(?m)^ *(?:\$ )?(?:bin/|kubectl )?snug ([^|>#&\n]*)`)
	makeTarget = regexp.MustCompile("(?m)(?:^ *(?:\\$ )?|`)make ([a-z][a-z0-9-]*)")
	link       = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
)

// eachPage visits every Markdown file, and fails if the visits found nothing to check.
func eachPage(t *testing.T, visit func(path, text string) (checked int)) {
	t.Helper()
	checked := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, entry.Name()):
			return filepath.SkipDir
		case filepath.Ext(path) != ".md":
			return nil
		}
		text, err := os.ReadFile(path)
		checked += visit(path, string(text))
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d things were checked: %v", checked, err)
	}
}

func blocks(text string, languages ...string) []string {
	var found []string
	for _, match := range fenced.FindAllStringSubmatch(text, -1) {
		if slices.Contains(languages, match[1]) {
			found = append(found, match[2])
		}
	}
	return found
}

func TestManifestsAreAcceptedByAnAPIServer(t *testing.T) {
	config := testenv.Start(t).Config
	eachPage(t, func(path, text string) (checked int) {
		for _, block := range blocks(text, "yaml") {
			if !strings.HasPrefix(strings.TrimSpace(block), "apiVersion: snug.dev/") {
				continue
			}
			checked++
			if err := harness.NewSpace(t, config, nil).TryCreate(block); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		return checked
	})
}

// With --help, a command's name and flags are parsed and nothing is run.
func TestCommandsAndTheirFlagsExist(t *testing.T) {
	eachPage(t, func(path, text string) (checked int) {
		script := strings.ReplaceAll(strings.Join(blocks(text, "sh", "console"), ""), "\\\n", " ")
		for _, match := range command.FindAllStringSubmatch(script, -1) {
			checked++
			own, _, _ := strings.Cut(match[1], " -- ")
			words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(own))
			var out bytes.Buffer
			streams := cmdutil.Streams{Out: &out, Err: &out}
			code := cli.Main(t.Context(), slices.Concat([]string{"snug"}, words, []string{"--help"}), streams, daemon.Commands(streams)...)
			if code != cmdutil.ExitOK || !strings.Contains(out.String(), "snug "+words[0]) {
				t.Errorf("%s: snug %s: %.200s", path, match[1], out.String())
			}
		}
		return checked
	})
}

func TestMakeTargetsExist(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(root, "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	eachPage(t, func(path, text string) int {
		code := strings.Join(blocks(text, "sh", "console"), "") + strings.ReplaceAll(fenced.ReplaceAllString(text, ""), "\n", " ")
		matches := makeTarget.FindAllStringSubmatch(code, -1)
		for _, match := range matches {
			if !bytes.Contains(makefile, []byte("\n"+match[1]+":")) {
				t.Errorf("%s: there is no target %s", path, match[1])
			}
		}
		return len(matches)
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(path, text string) int {
		matches := link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1)
		for _, match := range matches {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		return len(matches)
	})
}
