# shellcheck shell=bash disable=SC2154 # hack/cluster.sh sets the variables.
# What NODE=local and NODE=vm share: test/standin, which runs a real control plane on loopback, and the nodes.
# One process runs it all, and its id is in the file named pid.

programs=$cluster_dir/programs
start_timeout_seconds=300

# An old id may belong to another program by now, so the program is checked too.
node_running() {
	[[ -f $cluster_dir/pid && /proc/$(<"$cluster_dir/pid")/exe -ef $programs/standin ]]
}

# gather_programs PACKAGE... puts the control plane and some programs of test/standin in one folder.
gather_programs() {
	local path
	mkdir "$programs"
	for program in etcd kube-apiserver kube-controller-manager kube-scheduler; do
		path=$(tool $program)
		ln -s "$path" "$programs/"
	done
	with_progress "Building the local cluster's programs" go build -C "$root/test/standin" -ldflags "-s -w" -o "$root/bin/standin/" . "$@"
	cp "$root"/bin/standin/* "$programs/"
}

# detach closes the caller's files, so that no pipe or lock stays open as long as the cluster runs.
detach() {
	for path in /proc/self/fd/*; do
		((${path##*/} <= 2)) || eval "exec ${path##*/}>&-"
	done
	exec setsid "$@" </dev/null &>"$cluster_dir/standin.log"
}

# start_cluster ARGUMENT... starts test/standin, and waits until the cluster takes pods.
start_cluster() {
	local pid
	detach "$programs/standin" "$@" &
	pid=$!
	echo $pid >"$cluster_dir/pid"
	SECONDS=0
	until [[ -f $cluster_dir/ready ]]; do
		kill -0 $pid 2>/dev/null || die "the cluster stopped: $(tail -n 5 "$cluster_dir/standin.log")"
		((SECONDS < start_timeout_seconds)) || die "the cluster did not start in time; see the logs in $cluster_dir"
		sleep 0.1
	done
}

node_down() {
	local pid
	pid=$(<"$cluster_dir/pid")
	kill "$pid"
	SECONDS=0
	while node_running; do
		((SECONDS < 60)) || kill -KILL "$pid"
		sleep 0.1
	done
}
