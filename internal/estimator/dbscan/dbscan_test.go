package dbscan

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Coordinates on a coarse lattice give many ties and coinciding points.
func somePoints(t *rapid.T) []Point {
	steps := rapid.SampledFrom([]int{3, 20, 1000}).Draw(t, "steps")
	coordinate := rapid.Map(rapid.IntRange(-steps, steps), func(i int) float64 { return 10 * float64(i) / float64(steps) })
	point := rapid.Custom(func(t *rapid.T) Point { return Point{coordinate.Draw(t, "x"), coordinate.Draw(t, "y")} })
	return rapid.SliceOfN(point, 30, 150).Draw(t, "points")
}

// The expected answer is the definition in Ester et al., checked over every pair of points.
func TestClusterMeetsTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := somePoints(t)
		eps := rapid.SampledFrom([]float64{0.013, 0.31, 1.07, 2.9}).Draw(t, "eps")
		minPoints := rapid.IntRange(1, 6).Draw(t, "minPoints")
		labels, clusters := Cluster(points, eps, minPoints)

		neighbours := make([][]int, len(points))
		for i, p := range points {
			for j, q := range points {
				if math.Hypot(p.X-q.X, p.Y-q.Y) <= eps {
					neighbours[i] = append(neighbours[i], j)
				}
			}
		}
		isCore := func(i int) bool { return len(neighbours[i]) >= minPoints }
		seen, components := map[int]bool{}, 0
		var visit func(i, label int)
		visit = func(i, label int) {
			if seen[i] || !isCore(i) {
				return
			}
			if seen[i] = true; labels[i] != label || label == Noise {
				t.Fatalf("core point %d has label %d, and is linked to one with %d", i, labels[i], label)
			}
			for _, j := range neighbours[i] {
				visit(j, label)
			}
		}
		for i := range points {
			if isCore(i) && !seen[i] {
				components++
				visit(i, labels[i])
			}
			nearCore := slices.ContainsFunc(neighbours[i], isCore)
			nearOwnCore := slices.ContainsFunc(neighbours[i], func(j int) bool { return isCore(j) && labels[j] == labels[i] })
			if nearCore != (labels[i] != Noise) || nearCore != nearOwnCore {
				t.Fatalf("point %d has label %d; near a core point: %t", i, labels[i], nearCore)
			}
		}
		if clusters != components {
			t.Fatalf("got %d clusters, want %d", clusters, components)
		}
	})
}

func TestKDistanceMatchesAFullSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := somePoints(t)
		slices.SortFunc(points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
		from, k := rapid.IntRange(0, len(points)-1).Draw(t, "from"), rapid.IntRange(1, 5).Draw(t, "k")
		var distances []float64
		for _, p := range points {
			distances = append(distances, math.Hypot(p.X-points[from].X, p.Y-points[from].Y))
		}
		slices.Sort(distances)
		if got := kDistance(points, from, k); math.Abs(got-distances[k]) > 1e-12 {
			t.Fatalf("got %g, want %g", got, distances[k])
		}
	})
}

func TestBendLiesWhereTheOutliersBegin(t *testing.T) {
	var points []Point
	for i := range 50 {
		points = append(points, Point{X: float64(i)})
	}
	points = append(points, Point{X: 500}, Point{X: 1000}, Point{X: 2000})
	// In the row of points one apart, the second neighbour is 1 away, and 2 at either end.
	if got := Bend(points, 2); got != 2 {
		t.Errorf("got %g, want 2", got)
	}
}
