// Package stats holds the statistics that several methods share. Unlike gonum's,
// each has a defined result on constant data.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Varies reports whether any two of the values differ.
func Varies(values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return v != values[0] })
}

// MeanAndDeviation returns the mean and the sample standard deviation of one or more
// values. Equal values give exactly that value and zero.
func MeanAndDeviation(values []float64) (mean, deviation float64) {
	if !Varies(values) {
		return values[0], 0
	}
	return stat.MeanStdDev(values, nil)
}

// Correlation returns Pearson's ρ, or NaN where x or y is constant.
func Correlation(x, y []float64) float64 {
	if !Varies(x) || !Varies(y) {
		return math.NaN()
	}
	return stat.Correlation(x, y, nil)
}
