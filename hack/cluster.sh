#!/usr/bin/env bash
# Runs a throwaway cluster, with its kubeconfig at bin/kubeconfig and kubectl at bin/kubectl.
#
#   hack/cluster.sh up               start it, unless it is running
#   hack/cluster.sh down             stop it
#   hack/cluster.sh load ARCHIVE...  load images, as hack/image.sh or `docker save` writes them
#
# NODE picks one of hack/nodes: by default kind if a Docker engine answers, and else local.
# Each of those defines node_running, node_up, node_down and node_load.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

use_node() {
	[[ -f $root/hack/nodes/$1.sh ]] || die "NODE is '$1', but must be kind, local or vm"
	node=$1
	# shellcheck source=hack/nodes/local.sh
	source "$root/hack/nodes/$1.sh"
}

running() { [[ -f $cluster_dir/node ]] && use_node "$(<"$cluster_dir/node")" && node_running; }

link_tools() {
	local kubectl
	kubectl=$(tool kubectl)
	mkdir -p "$root/bin"
	ln -sf "$kubectl" "$root/bin/kubectl"
	ln -sf "$cluster_dir/kubeconfig" "$root/bin/kubeconfig"
}

up() {
	if running; then
		[[ ${NODE:-$node} == "$node" ]] || die "a cluster with NODE=$node is running. Stop it first: make cluster-down"
		[[ $node != vm ]] || check_same_cgroup
		link_tools
		return
	fi
	use_node "${NODE:-$(default_node)}"
	NODE=$node "$root/hack/setup.sh" cluster
	[[ -f $cluster_dir/node || -z $(ls -A "$cluster_dir" 2>/dev/null) ]] ||
		die "$cluster_dir holds something other than a cluster. Set SNUG_CLUSTER_DIR to an empty folder"
	chmod -R u+rwX "$cluster_dir" 2>/dev/null || true # A container may have left read-only folders.
	rm -rf "$cluster_dir"
	mkdir -p "$cluster_dir"
	chmod 700 "$cluster_dir"
	echo "$node" >"$cluster_dir/node"

	trap down EXIT
	link_tools
	node_up
	trap - EXIT
	say "The cluster is up, with NODE=$node. To use it:"
	say "  export KUBECONFIG=$(printf %q "$root/bin/kubeconfig") PATH=$(printf %q "$root/bin"):\$PATH"
	say "To stop it: make cluster-down"
}

down() {
	if running; then node_down; fi
	rm -f "$root/bin/kubeconfig"
}

load() {
	running || die "no cluster is running. Start one: make cluster"
	for archive; do node_load "$archive"; done
}

case "${1:-} $#" in
"up 1") up ;;
"down 1") down ;;
"load 1") die "name an archive to load" ;;
load\ *) load "${@:2}" ;;
*) die "usage: hack/cluster.sh up | down | load ARCHIVE..." ;;
esac
