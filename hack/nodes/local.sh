# shellcheck shell=bash disable=SC2154 # hack/cluster.sh sets the variables.
# NODE=local: a real control plane on loopback, and test/standin for a kubelet.
# shellcheck source=hack/control-plane.sh
source "$root/hack/control-plane.sh"

check_host() {
	[[ $(uname) == Linux ]] || die "NODE=local needs Linux. Start Docker, and use NODE=kind"
	need bwrap "sudo apt-get install bubblewrap"
	need nsenter "sudo apt-get install util-linux"
	need busybox "sudo apt-get install busybox-static"
	local user=(--user --map-current-user)
	((EUID != 0)) || user=()
	unshare "${user[@]}" --net bwrap --unshare-pid --ro-bind / / --proc /proc --size 4096 --tmpfs /dev true ||
		die "the stand-in kubelet needs bubblewrap 0.7 or later, and the right to make namespaces. Use NODE=kind, or on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
}

node_up() {
	local busybox
	check_host
	gather_programs ./standin-shim
	busybox=$("$root/hack/image.sh" busybox)
	node_load "$busybox"

	say "Starting etcd, the control plane and the stand-in kubelet"
	start_cluster run "$cluster_dir" "$programs"
}

node_load() { "$programs/standin" load "$cluster_dir" "$1" >&2; }
