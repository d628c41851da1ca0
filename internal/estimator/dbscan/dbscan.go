// Package dbscan finds clusters of points in the plane by their density, after
// Ester, Kriegel, Sander and Xu (KDD 1996). A grid stands in for the region
// queries, so the cost is close to linear however many points coincide.
package dbscan

import "math"

// Point is a position with finite coordinates.
type Point struct{ X, Y float64 }

func (p Point) squaredDistance(q Point) float64 {
	return (p.X-q.X)*(p.X-q.X) + (p.Y-q.Y)*(p.Y-q.Y)
}

// Noise is the label of a point that belongs to no cluster.
const Noise = -1

// Cluster labels each point with its cluster, counted from 0, or with Noise. A core
// point has at least minPoints points within eps, itself included. eps must be
// positive, and more than 1e-15 of the largest coordinate.
func Cluster(points []Point, eps float64, minPoints int) (labels []int, clusters int) {
	g := newGrid(points, eps)
	for _, c := range g.cells {
		g.findCores(c, minPoints)
	}
	for _, c := range g.cells {
		if len(c.cores) > 0 && c.label == Noise {
			g.spread(c, clusters)
			clusters++
		}
	}
	labels = make([]int, len(points))
	for _, c := range g.cells {
		for _, i := range c.members {
			labels[i] = g.label(points[i], c)
		}
	}
	return labels, clusters
}

// A cell's diagonal is eps, so its points are all neighbours of one another and
// its core points are all in one cluster.
type cell struct {
	column, row int64
	members     []int
	cores       []Point
	label       int
}

type grid struct {
	points []Point
	// reach is eps squared.
	reach float64
	cells []*cell
	index map[[2]int64]*cell
}

func newGrid(points []Point, eps float64) *grid {
	g := &grid{points: points, reach: eps * eps, index: map[[2]int64]*cell{}}
	side := eps / math.Sqrt2
	for i, p := range points {
		key := [2]int64{int64(math.Floor(p.X / side)), int64(math.Floor(p.Y / side))}
		c := g.index[key]
		if c == nil {
			c = &cell{column: key[0], row: key[1], label: Noise}
			g.index[key] = c
			g.cells = append(g.cells, c)
		}
		c.members = append(c.members, i)
	}
	return g
}

// around returns the other cells that can hold a point within eps of one in c.
func (g *grid) around(c *cell) []*cell {
	var cells []*cell
	for column := c.column - 2; column <= c.column+2; column++ {
		for row := c.row - 2; row <= c.row+2; row++ {
			if other := g.index[[2]int64{column, row}]; other != nil && other != c {
				cells = append(cells, other)
			}
		}
	}
	return cells
}

func (g *grid) findCores(c *cell, minPoints int) {
	lacking := minPoints - len(c.members)
	var near []*cell
	if lacking > 0 {
		near = g.around(c)
	}
	for _, i := range c.members {
		if g.hasNeighbours(g.points[i], near, lacking) {
			c.cores = append(c.cores, g.points[i])
		}
	}
}

func (g *grid) hasNeighbours(p Point, cells []*cell, wanted int) bool {
	for _, c := range cells {
		for _, i := range c.members {
			if p.squaredDistance(g.points[i]) <= g.reach {
				if wanted--; wanted == 0 {
					return true
				}
			}
		}
	}
	return wanted <= 0
}

// spread gives a label to every cell that a chain of core points links to start.
func (g *grid) spread(start *cell, label int) {
	start.label = label
	for queue := []*cell{start}; len(queue) > 0; queue = queue[1:] {
		from := enclose(queue[0].cores)
		for _, c := range g.around(queue[0]) {
			if c.label == Noise && len(c.cores) > 0 && from.touches(enclose(c.cores), g.reach) {
				c.label = label
				queue = append(queue, c)
			}
		}
	}
}

func (g *grid) label(p Point, home *cell) int {
	if home.label != Noise {
		return home.label
	}
	for _, c := range g.around(home) {
		for _, core := range c.cores {
			if p.squaredDistance(core) <= g.reach {
				return c.label
			}
		}
	}
	return Noise
}
