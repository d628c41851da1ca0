package dbscan

import (
	"math"
	"slices"
)

// curveSamples is how many points trace the k-distance curve. More would not move its bend.
const curveSamples = 512

// Bend returns a value for eps: the distance at which the sorted curve of each point's
// distance to its k-th neighbour lies farthest below its chord. It is zero where nearly all
// points coincide with k others. There must be more than k points, in order of X.
func Bend(points []Point, k int) float64 {
	curve := make([]float64, min(len(points), curveSamples))
	for i := range curve {
		curve[i] = kDistance(points, i*len(points)/len(curve), k)
	}
	slices.Sort(curve)
	last := len(curve) - 1
	bend, depth := curve[last], 0.0
	for i, distance := range curve {
		chord := curve[0] + (curve[last]-curve[0])*float64(i)/float64(last)
		if chord-distance > depth {
			bend, depth = distance, chord-distance
		}
	}
	return bend
}

// kDistance walks away from a point in both directions, until X alone is too far.
func kDistance(points []Point, from, k int) float64 {
	p := points[from]
	nearest := slices.Repeat([]float64{math.Inf(1)}, k)
	for _, step := range []int{-1, 1} {
		for i := from + step; i >= 0 && i < len(points); i += step {
			if dx := points[i].X - p.X; dx*dx >= nearest[k-1] {
				break
			}
			if distance := p.squaredDistance(points[i]); distance < nearest[k-1] {
				at, _ := slices.BinarySearch(nearest, distance)
				nearest = slices.Insert(nearest[:k-1], at, distance)
			}
		}
	}
	return math.Sqrt(nearest[k-1])
}
