// Package version says which snug this is.
package version

// Version is set by the linker in every build that the Makefile makes.
var Version = "dev"
