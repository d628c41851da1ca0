# shellcheck shell=bash disable=SC2154 # hack/cluster.sh sets the variables.
# NODE=local: a real control plane on loopback, and test/standin for a kubelet.
# shellcheck source=hack/control-plane.sh
source "$root/hack/control-plane.sh"

node_up() {
	local busybox
	gather_programs ./standin-shim
	busybox=$("$root/hack/image.sh" busybox)
	node_load "$busybox"

	say "Starting etcd, the control plane and the stand-in kubelet"
	start_cluster run "$cluster_dir" "$programs"
}

node_load() { "$programs/standin" load "$cluster_dir" "$1" >&2; }
