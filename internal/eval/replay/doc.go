// Package replay plays recorded tasks back to the estimators and scores their
// answers. No estimate sees anything that had not ended when it was made, except
// that [Workflow] learns from all of an application's other runs.
//
// Each evaluation has the files that start with its name, and returns a [Result].
// [Sizing] and [Workflow] sort tasks by application (application.go) and put their starts
// and ends in order (timeline.go). [Walltime] and [Delays] take each trace as the log of
// one system (joblog.go). A file that ends in _paper makes the tables of that evaluation's paper.
package replay
