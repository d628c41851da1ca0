package browser

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"
)

// Evaluate returns the value of a script in the page.
func Evaluate[T any](ctx context.Context, t *testing.T, script string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return value
}

// Do takes one step in the page.
func Do(ctx context.Context, t *testing.T, step chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(ctx, step); err != nil {
		t.Fatal(err)
	}
}

// Texts returns the text of each element that a selector matches.
func Texts(ctx context.Context, t *testing.T, selector string) []string {
	t.Helper()
	return Evaluate[[]string](ctx, t, `[...document.querySelectorAll("`+selector+`")].map(e => e.textContent)`)
}

// clippedLabels lists the text that reaches outside its chart.
const clippedLabels = `[...document.querySelectorAll("svg text")].filter(label => {
	const inner = label.getBoundingClientRect(), outer = label.ownerSVGElement.getBoundingClientRect()
	return inner.left < outer.left - 2 || inner.right > outer.right + 2 || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2
}).map(label => label.textContent)`

// CheckFit fails the test unless the page and its charts' labels fit a phone and a desktop.
func CheckFit(ctx context.Context, t *testing.T) {
	t.Helper()
	for _, width := range []int64{360, 1400} {
		Do(ctx, t, chromedp.EmulateViewport(width, 800))
		// The first stands in for a reader who lacks the charts' font. The second leaves them their own.
		for _, font := range []string{"monospace", ""} {
			Evaluate[[]string](ctx, t, `[...document.querySelectorAll("svg")].map(chart => chart.style.fontFamily = "`+font+`")`)
			if clipped := Evaluate[[]string](ctx, t, clippedLabels); len(clipped) > 0 {
				t.Errorf("at %d pixels with the font %q, these labels are cut off: %q", width, font, clipped)
			}
		}
		if got := Evaluate[int64](ctx, t, `document.documentElement.scrollWidth`); got > width {
			t.Errorf("the page is %d pixels wide in a window of %d", got, width)
		}
	}
}
