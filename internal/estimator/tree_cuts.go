package estimator

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"snug.dev/snug/internal/estimator/dbscan"
	"snug.dev/snug/internal/estimator/stats"
)

const (
	// treeMinPoints is DBSCAN's minPts: a point and the four neighbours that Ester et al.
	// advise for two dimensions.
	treeMinPoints = 5
	// treeMinEps, in standard deviations, applies where nearly all points coincide with others.
	treeMinEps = 1e-6
	// treeMaxRules keeps the list of rules short enough to read.
	treeMaxRules = 16
)

// treeCuts returns the input sizes, in order, at which to divide the samples.
// Each cut lies midway between two clusters, so noise goes to the nearest range.
func treeCuts(samples treeSamples) []float64 {
	if samples.len() < 2*treeMinPoints || !stats.Varies(samples.inputs) || !stats.Varies(samples.values) {
		return nil
	}
	gaps := gapsBetween(clusterRanges(samples))
	slices.SortStableFunc(gaps, func(a, b inputRange) int { return cmp.Compare(b.high-b.low, a.high-a.low) })
	var cuts []float64
	for _, gap := range gaps[:min(len(gaps), treeMaxRules-1)] {
		// Rounding must not carry the cut onto the upper cluster.
		cuts = append(cuts, min((gap.low+gap.high)/2, math.Nextafter(gap.high, 0)))
	}
	slices.Sort(cuts)
	if dividingHarms(samples, cuts) {
		return nil
	}
	return cuts
}

type inputRange struct{ low, high float64 }

// clusterRanges returns the input sizes that each cluster spans, by their lower ends.
// Both axes are in standard deviations, or bytes would outweigh seconds.
func clusterRanges(samples treeSamples) []inputRange {
	_, inputScale := stats.MeanAndDeviation(samples.inputs)
	_, valueScale := stats.MeanAndDeviation(samples.values)
	if inputScale == 0 || valueScale == 0 {
		return nil
	}
	lowest := floats.Min(samples.values)
	points := make([]dbscan.Point, samples.len())
	for i := range points {
		points[i].X = (samples.inputs[i] - samples.inputs[0]) / inputScale
		points[i].Y = (samples.values[i] - lowest) / valueScale
	}
	// The point at the bend lies exactly at eps from a neighbour. The factor keeps
	// rounding, and so the unit of measure, from deciding whether it is a core point.
	eps := max(dbscan.Bend(points, treeMinPoints-1)*(1+1e-9), treeMinEps)
	labels, clusters := dbscan.Cluster(points, eps, treeMinPoints)
	ranges := slices.Repeat([]inputRange{{low: math.Inf(1)}}, clusters)
	for i, label := range labels {
		if label != dbscan.Noise {
			ranges[label] = inputRange{min(ranges[label].low, samples.inputs[i]), samples.inputs[i]}
		}
	}
	slices.SortFunc(ranges, func(a, b inputRange) int { return cmp.Compare(a.low, b.low) })
	return ranges
}

// gapsBetween returns the stretches that no range covers. Clusters that overlap leave
// none, since input size cannot tell them apart.
func gapsBetween(ranges []inputRange) []inputRange {
	var gaps []inputRange
	var reached float64
	for i, r := range ranges {
		if i > 0 && r.low > reached {
			gaps = append(gaps, inputRange{reached, r.low})
		}
		reached = max(reached, r.high)
	}
	return gaps
}

// dividingHarms reports whether the subsets have, on average, both a weaker correlation
// and a higher deviation than the whole. The average is unweighted, because a pooled
// deviation hardly ever exceeds that of the whole.
func dividingHarms(samples treeSamples, cuts []float64) bool {
	subsets := len(cuts) + 1
	var strength, deviation float64
	for i := range subsets {
		subset := samples.subset(cuts, i)
		if rho := subset.correlation(); !math.IsNaN(rho) {
			strength += math.Abs(rho) / float64(subsets)
		}
		_, sigma := stats.MeanAndDeviation(subset.values)
		deviation += sigma / float64(subsets)
	}
	_, whole := stats.MeanAndDeviation(samples.values)
	return strength < math.Abs(samples.correlation()) && deviation > whole
}
