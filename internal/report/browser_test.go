package report

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"snug.dev/snug/test/browser"
)

func evaluate[T any](ctx context.Context, t *testing.T, script string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script))
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return value
}

func do(ctx context.Context, t *testing.T, step chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(ctx, step); err != nil {
		t.Fatal(err)
	}
}

// clippedLabels lists the text that reaches outside its chart.
const clippedLabels = `[...document.querySelectorAll("svg text")].filter(label => {
	const inner = label.getBoundingClientRect(), outer = label.ownerSVGElement.getBoundingClientRect()
	return inner.left < outer.left - 2 || inner.right > outer.right + 2 || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2
}).map(label => label.textContent)`

func TestInABrowser(t *testing.T) {
	const name = `"></h3></svg><img id=injected src=x><script>document.title="ran"</script>`
	ctx := browser.Open(t, render(t, replayed(t, name)...))
	texts := func(t *testing.T, selector string) []string {
		return evaluate[[]string](ctx, t, `[...document.querySelectorAll("`+selector+`")].map(e => e.textContent)`)
	}

	t.Run("names stay text", func(t *testing.T) {
		if found := texts(t, "#injected, script, img"); len(found) > 0 {
			t.Errorf("the page holds %d elements made from a name", len(found))
		}
		if titles := texts(t, "figure h3"); !slices.Contains(titles, name) {
			t.Errorf("no chart has the task type as its title: %q", titles)
		}
	})
	t.Run("every kind of chart is drawn", func(t *testing.T) {
		drawn := strings.Join(texts(t, "figure:has(svg path)"), "\n")
		for _, want := range []string{"input size", "final rule of auto", "Wasted memory by method", "Error in runtime by method", "mean bound by auto"} {
			if !strings.Contains(drawn, want) {
				t.Errorf("no chart says %q", want)
			}
		}
	})
	t.Run("every synthetic result is labelled", func(t *testing.T) {
		if badges := texts(t, "h2 .badge"); !slices.Equal(badges, slices.Repeat([]string{"synthetic"}, 4)) {
			t.Errorf("badges = %q", badges)
		}
	})
	t.Run("nothing else is loaded, and links lead somewhere", func(t *testing.T) {
		stray := evaluate[[]string](ctx, t, `[...document.querySelectorAll("[src], [href]")]
			.map(e => e.getAttribute("src") ?? e.getAttribute("href"))
			.filter(to => !to.startsWith("data:") && !document.getElementById(to.slice(1)))`)
		if len(stray) > 0 {
			t.Errorf("references = %q", stray)
		}
	})
	t.Run("a table unfolds", func(t *testing.T) {
		const visible = `document.querySelector("details table").checkVisibility()`
		before := evaluate[bool](ctx, t, visible)
		do(ctx, t, chromedp.Click("details > summary"))
		if after := evaluate[bool](ctx, t, visible); before || !after {
			t.Errorf("visible before the click: %v, and after: %v", before, after)
		}
	})
	t.Run("it fits a phone and a desktop", func(t *testing.T) {
		for _, width := range []int64{360, 1400} {
			do(ctx, t, chromedp.EmulateViewport(width, 800))
			if got := evaluate[int64](ctx, t, `document.documentElement.scrollWidth`); got > width {
				t.Errorf("the page is %d pixels wide in a window of %d", got, width)
			}
			if clipped := evaluate[[]string](ctx, t, clippedLabels); len(clipped) > 0 {
				t.Errorf("at %d pixels, these labels are cut off: %q", width, clipped)
			}
		}
	})
}
