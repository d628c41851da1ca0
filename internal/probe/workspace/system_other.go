//go:build !linux

package workspace

import (
	"os"
	"syscall"
)

// setOpenACL needs Linux's ACLs.
func setOpenACL(*os.Root, string) {}

func syncFileSystem(*os.File) error { return syscall.Sync() }
