// Package release tests the release files as a user meets them: built from a fresh clone,
// unpacked far from it, and installed on a new cluster. `make dist-test` runs it.
package release
