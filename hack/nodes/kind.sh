# shellcheck shell=bash disable=SC2154 # hack/cluster.sh sets the variables.
# NODE=kind: real kubelets in Docker.

# The name follows the state folder, so that it is never that of another kind cluster.
kind_name=snug-$(echo "$cluster_dir" | sha256 - | cut -c-8)

kind() {
	local path
	path=$(tool kind)
	KUBECONFIG=$cluster_dir/kubeconfig "$path" "$@"
}

node_running() { [[ $(kind get clusters 2>/dev/null) == *"$kind_name"* ]]; }

node_up() {
	need docker "see https://docs.docker.com/get-started/get-docker/"
	docker info >/dev/null || die "no Docker engine answers. Start one, or use NODE=local"
	kind create cluster --name "$kind_name" --wait 5m --config - <<-END
		kind: Cluster
		apiVersion: kind.x-k8s.io/v1alpha4
		nodes: [{role: control-plane}, {role: worker}, {role: worker}]
	END
	for member in $(kind get nodes --name "$kind_name"); do
		docker exec "$member" crictl pull docker.io/library/busybox:latest >&2
	done
}

node_down() { kind delete cluster --name "$kind_name"; }

node_load() { kind load image-archive --name "$kind_name" "$1"; }
