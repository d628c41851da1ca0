package dbscan

// box is a set of points with the smallest rectangle that holds them.
type box struct {
	points    []Point
	low, high Point
}

func enclose(points []Point) box {
	b := box{points: points, low: points[0], high: points[0]}
	for _, p := range points[1:] {
		b.low = Point{min(b.low.X, p.X), min(b.low.Y, p.Y)}
		b.high = Point{max(b.high.X, p.X), max(b.high.Y, p.Y)}
	}
	return b
}

// touches reports whether a point of b and a point of other have a squared distance
// of at most reach. Halving the boxes spares two dense cells the test of every pair.
func (b box) touches(other box, reach float64) bool {
	gapX := max(0, b.low.X-other.high.X, other.low.X-b.high.X)
	gapY := max(0, b.low.Y-other.high.Y, other.low.Y-b.high.Y)
	if gapX*gapX+gapY*gapY > reach {
		return false
	}
	if b.points[0].squaredDistance(other.points[0]) <= reach {
		return true
	}
	if b.width() < other.width() {
		b, other = other, b
	}
	if b.width() == 0 {
		return false
	}
	first, second := b.halves()
	return first.touches(other, reach) || second.touches(other, reach)
}

func (b box) width() float64 { return max(b.high.X-b.low.X, b.high.Y-b.low.Y) }

// halves cuts the box across its longer side. It reorders the points.
func (b box) halves() (first, second box) {
	along := func(p Point) float64 { return p.Y - b.low.Y }
	if b.high.X-b.low.X == b.width() {
		along = func(p Point) float64 { return p.X - b.low.X }
	}
	cut, middle := 0, b.width()/2
	for i, p := range b.points {
		if along(p) <= middle {
			b.points[cut], b.points[i] = p, b.points[cut]
			cut++
		}
	}
	return enclose(b.points[:cut]), enclose(b.points[cut:])
}
