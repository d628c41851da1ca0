package sizing

// Room is what a node has for pods: bytes and millicores. Zero means not known.
type Room struct {
	Memory, CPU, Disk int64
}

// Rooms is the nodes that a pod's selector, affinity and tolerations allow.
type Rooms []Room

// Hold reports whether some node, when empty, holds the grant's requests.
func (rooms Rooms) Hold(g Grant) bool {
	for _, room := range rooms {
		if room.holds(g) {
			return true
		}
	}
	return false
}

// Largest returns the node with most memory, less a tenth for the pods that every node runs.
func (rooms Rooms) Largest() Room {
	var top Room
	for _, room := range rooms {
		if room.Memory > top.Memory || room.Memory == top.Memory && room.CPU > top.CPU {
			top = room
		}
	}
	return Room{top.Memory * 9 / 10 / MiB * MiB, top.CPU * 9 / 10, top.Disk * 9 / 10 / MiB * MiB}
}

// FilledBy reports whether the grant takes up all of the room in some resource.
func (r Room) FilledBy(g Grant) bool {
	return !r.holds(Grant{
		Memory: Share{Request: g.Memory.Request + 1}, CPU: Share{Request: g.CPU.Request + 1}, Disk: Share{Request: g.Disk.Request + 1},
	})
}

// Exceeds reports whether r has more of some resource than other.
func (r Room) Exceeds(other Room) bool {
	return r.Memory > other.Memory || r.CPU > other.CPU || r.Disk > other.Disk
}

// AtLeast returns the larger amount of each resource.
func (r Room) AtLeast(other Room) Room {
	return Room{max(r.Memory, other.Memory), max(r.CPU, other.CPU), max(r.Disk, other.Disk)}
}

func (r Room) holds(g Grant) bool {
	fits := func(request, room int64) bool { return atMost(request, room) == request }
	return fits(g.Memory.Request, r.Memory) && fits(g.CPU.Request, r.CPU) && fits(g.Disk.Request, r.Disk)
}
