package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MaxPoints is the most that one series draws.
const MaxPoints = 500

// Point is a place in the units of the axes.
type Point struct{ X, Y float64 }

// Series is a cloud of dots or, with Line, a line through its points in order.
type Series struct {
	Key
	Points []Point
}

// XY draws the series over one another, the last on top. Points that are not finite are left out.
func XY(x, y Axis, series ...Series) Drawing {
	var drawing Drawing
	var xs, ys []float64
	var drawn []Series
	for _, s := range series {
		if s.Points = thin(finite(s.Points)); len(s.Points) == 0 {
			continue
		}
		for _, point := range s.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
		if drawn = append(drawn, s); s.Name != "" && !slices.Contains(drawing.Legend, s.Key) {
			drawing.Legend = append(drawing.Legend, s.Key)
		}
	}
	if len(drawn) == 0 {
		return Drawing{}
	}
	p, across, up := newPlot(), newScale(x, xs), newScale(y, ys)
	rule := draw.LineStyle{Color: palette[gridInk], Width: 0.75}
	p.Add(&plotter.Grid{Horizontal: rule, Vertical: rule})
	for _, s := range drawn {
		p.Add(marks{s, across, up})
	}
	across.apply(&p.X)
	up.apply(&p.Y)
	drawing.SVG = render(p, 230)
	return drawing
}

func finite(points []Point) []Point {
	return slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return math.IsNaN(p.X+p.Y) || math.IsInf(p.X+p.Y, 0) })
}

// thin also keeps the highest point, since a peak is what sizing is about.
func thin(points []Point) []Point {
	if len(points) <= MaxPoints {
		return points
	}
	highest := 0
	for i, point := range points {
		if point.Y > points[highest].Y {
			highest = i
		}
	}
	kept := sample(points, MaxPoints)
	kept[highest*MaxPoints/len(points)] = points[highest]
	return kept
}

// sample keeps at most limit items, evenly spaced from the first to the last.
func sample[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(limit-1)]
	}
	return kept
}

// marks draws a whole series as one path. A dot is a stroke of no length with round
// ends, which takes a tenth of the text of a plotter.Scatter's circle.
type marks struct {
	Series
	across, up scale
}

func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	var path vg.Path
	for i, point := range m.Points {
		at := vg.Point{X: tenths(toX(m.across.place(point.X))), Y: tenths(toY(m.up.place(point.Y)))}
		if !m.Line || i == 0 {
			path.Move(at)
		}
		path.Line(at)
	}
	style := draw.LineStyle{Color: palette[m.Ink], Width: 3.5}
	if m.Line {
		style.Width = 1.75
	}
	c.SetLineStyle(style)
	c.Stroke(path)
}

func tenths(length vg.Length) vg.Length { return vg.Length(math.Round(float64(length)*10) / 10) }
