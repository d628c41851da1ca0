// Package chart draws charts as SVG that can stand inside an HTML page. A chart's size
// is bounded however much data it is given, and its colours follow the page's theme.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"regexp"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Ink is a role for a colour. A page's style sheet can set each as a CSS variable, such as --accent.
type Ink string

// The inks.
const (
	// Accent is for what snug did or would do.
	Accent Ink = "accent"
	// Muted is for measurements, and for what snug is compared with.
	Muted Ink = "muted"
	// Second and Third are for further series.
	Second Ink = "second"
	Third  Ink = "third"
	// Alert is for failures.
	Alert Ink = "alert"

	textInk Ink = "text"
	gridInk Ink = "line"
)

// palette holds the colours that apply where no style sheet sets any.
var palette = map[Ink]color.RGBA{
	Accent: {0x0b, 0x72, 0x85, 0xff}, Muted: {0x94, 0xa0, 0xab, 0xff}, Second: {0xc7, 0x7d, 0x0a, 0xff},
	Third: {0x7a, 0x5a, 0xc8, 0xff}, Alert: {0xd1, 0x34, 0x38, 0xff},
	textInk: {0x1c, 0x25, 0x2d, 0xff}, gridInk: {0xdf, 0xe4, 0xe8, 0xff},
}

// Drawing is a finished chart.
type Drawing struct {
	// SVG is empty if there was nothing to draw.
	SVG    template.HTML
	Legend []Key
}

// Key is one entry of a legend.
type Key struct {
	Name string
	Ink  Ink
	Line bool
}

// A chart is laid out for a phone's width, and the page scales it up.
const width vg.Length = 340

// face has the metrics of Arial, which most browsers will use.
var face = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = face, palette[textInk]
		axis.Tick.Label.Font, axis.Tick.Label.Color = face, palette[textInk]
		axis.Width, axis.Tick.Width, axis.Tick.Length, axis.Label.Padding = 0, 0, 0, 4
	}
	return p
}

var (
	prelude   = regexp.MustCompile(`(?s)^.*?<svg [^>]*>`)
	fontStyle = regexp.MustCompile(`style="font-family[^"]*?font-size`)
	textEnd   = regexp.MustCompile(`>[^<>]+</text>`)
	themed    = themeReplacer()
)

func themeReplacer() *strings.Replacer {
	var pairs []string
	for ink, c := range palette {
		for _, property := range []string{"fill", "stroke"} {
			hex := fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B)
			pairs = append(pairs, property+":"+hex, fmt.Sprintf("%s:var(--%s,%s)", property, ink, hex))
		}
	}
	return strings.NewReplacer(pairs...)
}

// render returns an svg element that takes the width of its container.
func render(p *plot.Plot, height vg.Length) template.HTML {
	const margin = 4
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	var document strings.Builder
	// A strings.Builder does not fail.
	_, _ = canvas.WriteTo(&document)
	root := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" stroke-linecap="round" `+
		`stroke-linejoin="round" font-family="Arial, Liberation Sans, Helvetica, sans-serif">`, width, height)
	body := fontStyle.ReplaceAllString(prelude.ReplaceAllString(document.String(), ""), `style="font-size`)
	// vgsvg escapes all text.
	return template.HTML(root + textEnd.ReplaceAllStringFunc(themed.Replace(body), withLength))
}

// withLength holds a label to the room that was measured for it, in whatever font the browser finds.
func withLength(end string) string {
	label := html.UnescapeString(strings.TrimSuffix(strings.TrimPrefix(end, ">"), "</text>"))
	measured := font.DefaultCache.Lookup(face, face.Size)
	return fmt.Sprintf(` textLength="%.1f" lengthAdjust="spacingAndGlyphs"%s`, measured.Width(label), end)
}

// shorten makes a label one line of at most labelLength characters. It keeps the end,
// which is where the names of nested tasks differ.
func shorten(label string) string {
	runes := []rune(strings.Join(strings.Fields(label), " "))
	if len(runes) > labelLength {
		return "…" + string(runes[len(runes)-labelLength+1:])
	}
	return string(runes)
}
