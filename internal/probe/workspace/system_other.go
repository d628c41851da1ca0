//go:build !linux

package workspace

import (
	"os"
	"syscall"
)

// keepOpen needs Linux's ACLs.
func keepOpen(*os.Root, string) {}

func syncFileSystem(*os.File) error { return syscall.Sync() }
