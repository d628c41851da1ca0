// Package browser opens pages in a real Chromium for tests.
package browser

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// timeout only keeps a hung browser from hanging the tests.
const timeout = 3 * time.Minute

// Open shows a page in a headless browser that closes with the test, and returns the
// context for chromedp.Run. The browser is $SNUG_BROWSER, or one found on the PATH.
// Without one the test is skipped, unless $CI is set.
func Open(t *testing.T, html []byte) context.Context {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(find(t)), chromedp.DisableGPU, chromedp.WSURLReadTimeout(timeout),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium refuses to start as root inside its sandbox.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, html, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx, chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String())); err != nil {
		t.Fatalf("opening the page: %v", err)
	}
	return ctx
}

func find(t *testing.T) string {
	t.Helper()
	if chosen := os.Getenv("SNUG_BROWSER"); chosen != "" {
		return chosen
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const advice = "no Chromium or Chrome is on the PATH: install one, or set SNUG_BROWSER to its path"
	if os.Getenv("CI") != "" {
		t.Fatal(advice)
	}
	t.Skip(advice)
	return ""
}
