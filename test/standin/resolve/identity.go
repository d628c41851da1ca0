package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Identity is who a container runs as.
type Identity struct {
	UID, GID     int
	Groups       []int
	Home         string
	Capabilities uint32
}

// capabilities are those of a runtime's defaults that cannot affect the host. No others can be added.
var capabilities = map[corev1.Capability]int{
	"CHOWN":            unix.CAP_CHOWN,
	"DAC_OVERRIDE":     unix.CAP_DAC_OVERRIDE,
	"FOWNER":           unix.CAP_FOWNER,
	"FSETID":           unix.CAP_FSETID,
	"KILL":             unix.CAP_KILL,
	"NET_BIND_SERVICE": unix.CAP_NET_BIND_SERVICE,
	"SETGID":           unix.CAP_SETGID,
	"SETUID":           unix.CAP_SETUID,
}

// Identify combines the security contexts with the image's user and its /etc/passwd.
func Identify(pod *corev1.Pod, container *corev1.Container, imageUser, passwd string) (Identity, error) {
	shared := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(container.SecurityContext, corev1.SecurityContext{})

	user, group, _ := strings.Cut(imageUser, ":")
	asked := cmp.Or(own.RunAsUser, shared.RunAsUser)
	if asked != nil {
		user, group = strconv.FormatInt(*asked, 10), ""
	}
	user = cmp.Or(user, "0")
	if ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
		if err := checkNonRoot(user, asked != nil); err != nil {
			return Identity{}, err
		}
	}

	identity, err := lookUp(user, passwd)
	if gid, err := strconv.Atoi(group); err == nil {
		identity.GID = gid
	}
	if gid := cmp.Or(own.RunAsGroup, shared.RunAsGroup); gid != nil {
		identity.GID = int(*gid)
	}
	identity.Groups = []int{identity.GID}
	if shared.FSGroup != nil {
		identity.Groups = append(identity.Groups, int(*shared.FSGroup))
	}
	for _, gid := range shared.SupplementalGroups {
		identity.Groups = append(identity.Groups, int(gid))
	}
	identity.Capabilities = capabilityMask(ptr.Deref(own.Capabilities, corev1.Capabilities{}))
	return identity, err
}

func checkNonRoot(user string, asked bool) error {
	switch uid, err := strconv.Atoi(user); {
	case err != nil:
		return fmt.Errorf("container has runAsNonRoot and image has non-numeric user (%s), cannot verify user is non-root", user)
	case uid == 0 && asked:
		return errors.New("container's runAsUser breaks non-root policy")
	case uid == 0:
		return errors.New("container has runAsNonRoot and image will run as root")
	}
	return nil
}

// lookUp finds a user by name or number. A number needs no entry.
func lookUp(user, passwd string) (Identity, error) {
	for line := range strings.Lines(passwd) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && (fields[0] == user || fields[2] == user) {
			uid, uidErr := strconv.Atoi(fields[2])
			gid, gidErr := strconv.Atoi(fields[3])
			return Identity{UID: uid, GID: gid, Home: fields[5]}, errors.Join(uidErr, gidErr)
		}
	}
	uid, err := strconv.Atoi(user)
	if err != nil {
		return Identity{}, fmt.Errorf("the image's /etc/passwd has no user %s", user)
	}
	return Identity{UID: uid, Home: "/"}, nil
}

func capabilityMask(changes corev1.Capabilities) uint32 {
	var mask uint32
	for name, bit := range capabilities {
		kept := !slices.Contains(changes.Drop, "ALL") || slices.Contains(changes.Add, name)
		if kept && !slices.Contains(changes.Drop, name) {
			mask |= 1 << bit
		}
	}
	return mask
}
