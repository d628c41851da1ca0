# shellcheck shell=bash disable=SC2154 # hack/cluster.sh sets the variables.
# NODE=vm: a real control plane on loopback, and a real node in an emulated machine. CGROUP is v2 or v1.
# shellcheck source=hack/control-plane.sh
source "$root/hack/control-plane.sh"

check_host() {
	[[ ${CGROUP:-v2} == v[12] ]] || die "CGROUP is '$CGROUP', but must be v2 or v1"
	[[ $(uname -sm) == "Linux x86_64" && $(cat /etc/debian_version 2>/dev/null) == 12.* ]] ||
		die "NODE=vm is made of the packages of Debian 12 on amd64, which this host is not. Use NODE=kind or NODE=local"
	need qemu-system-x86_64 "sudo apt-get install qemu-system-x86"
	need busybox "sudo apt-get install busybox-static"
}

check_same_cgroup() {
	local booted
	booted=$(<"$cluster_dir/cgroup")
	[[ ${CGROUP:-$booted} == "$booted" ]] || die "a cluster with CGROUP=$booted is running. Stop it first: make cluster-down"
}

node_up() {
	local archive
	check_host
	echo "${CGROUP:-v2}" >"$cluster_dir/cgroup"
	gather_programs ./vm/agent
	"$root/hack/guest.sh" "$cluster_dir" "$programs/agent"

	say "Starting etcd, the control plane and the emulated node, on cgroup ${CGROUP:-v2}"
	start_cluster run-vm "$cluster_dir" "$programs" "${CGROUP:-v2}"
	for image in pause busybox; do
		archive=$("$root/hack/image.sh" $image)
		node_load "$archive"
	done
}

node_load() { "$programs/standin" load-vm "$cluster_dir" "$1" >&2; }
