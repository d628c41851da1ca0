// Command standin-shim does the stand-in's work inside a pod's namespaces.
// It is a program of its own because it starts in a millisecond without Kubernetes' libraries.
package main

import (
	"fmt"
	"os"

	"snug.dev/snug/test/standin/shim"
)

func main() {
	if err := shim.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(shim.FailureCode)
	}
}
