package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MaxColumns is the most places that a column chart has. It keeps the last ones.
const MaxColumns = 92

// maxGroups is the most places at which columns are still wide enough to tell apart.
const maxGroups = 10

// Heights is one finite value for each place of a column chart.
type Heights struct {
	Key
	Values []float64
}

// Columns draws the series side by side at each named place or, at many places, as lines.
// A series of zeros is left out.
func Columns(places []string, y Axis, series ...Heights) Drawing {
	var drawing Drawing
	var drawn columns
	var values []float64
	first := max(0, len(places)-MaxColumns)
	for _, s := range series {
		s.Line = len(places) > maxGroups
		if s.Values = s.Values[first:]; slices.ContainsFunc(s.Values, func(v float64) bool { return v > 0 }) {
			drawn, values, drawing.Legend = append(drawn, s), append(values, s.Values...), append(drawing.Legend, s.Key)
		}
	}
	if places = places[first:]; len(drawn) == 0 {
		return Drawing{}
	}
	p := newPlot()
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: palette[gridInk], Width: 0.75}}, drawn)
	y.FromZero, y.Log = true, false
	newScale(y, values).apply(&p.Y)
	const maxLabels = 5
	var ticks []plot.Tick
	for i := len(places) - 1; i >= 0; i -= (len(places) + maxLabels - 1) / maxLabels {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: places[i]})
	}
	p.X.Tick.Marker, p.X.Min, p.X.Max = plot.ConstantTicks(ticks), -0.5, float64(len(places))-0.5
	drawing.SVG = render(p, 230)
	return drawing
}

type columns []Heights

func (series columns) Plot(c draw.Canvas, p *plot.Plot) {
	const widest vg.Length = 44
	toX, toY := p.Transforms(&c)
	each := min(widest, 0.8*(toX(1)-toX(0))/vg.Length(len(series)))
	for i, s := range series {
		if s.Line {
			s.line().Plot(c, p)
			continue
		}
		var path vg.Path
		for place, value := range s.Values {
			if left := toX(float64(place)) + each*(vg.Length(i)-vg.Length(len(series))/2); value > 0 {
				path = append(path, box(left, toY(0), left+each, max(toY(value), toY(0)+0.5))...)
			}
		}
		c.SetColor(palette[s.Ink])
		c.Fill(path)
	}
}

func (h Heights) line() marks {
	line := marks{Series: Series{Key: h.Key}}
	for place, value := range h.Values {
		line.Points = append(line.Points, Point{X: float64(place), Y: value})
	}
	return line
}

func box(left, bottom, right, top vg.Length) vg.Path {
	return vg.Rectangle{Min: vg.Point{X: tenths(left), Y: tenths(bottom)}, Max: vg.Point{X: tenths(right), Y: tenths(top)}}.Path()
}
