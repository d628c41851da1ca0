package workspace

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// setOpenACL gives a folder a default ACL that takes the place of the task's umask, so that
// what a killed task leaves can be pruned by another user. Not every file system has ACLs.
func setOpenACL(root *os.Root, dir string) {
	const version, owner, group, others, rwx, noID = 2, 0x01, 0x04, 0x20, 7, 0xffffffff
	acl := binary.LittleEndian.AppendUint32(nil, version)
	for _, tag := range []uint32{owner, group, others} {
		acl = binary.LittleEndian.AppendUint32(acl, rwx<<16|tag)
		acl = binary.LittleEndian.AppendUint32(acl, noID)
	}
	if f, err := root.Open(dir); err == nil {
		_ = unix.Fsetxattr(int(f.Fd()), "system.posix_acl_default", acl, 0)
		_ = f.Close()
	}
}

func syncFileSystem(f *os.File) error { return unix.Syncfs(int(f.Fd())) }
