# shellcheck shell=bash disable=SC2154 # hack/cluster.sh sets the variables.
# NODE=local: a real control plane on loopback, and test/standin for a kubelet.
# One process runs it all, and its id is in the file named pid.

programs=$cluster_dir/programs
start_timeout_seconds=300

# An old id may belong to another program by now, so the program is checked too.
node_running() {
	[[ -f $cluster_dir/pid && /proc/$(<"$cluster_dir/pid")/exe -ef $programs/standin ]]
}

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

gather_programs() {
	local path
	mkdir "$programs"
	for program in etcd kube-apiserver kube-controller-manager kube-scheduler; do
		path=$(tool $program)
		ln -s "$path" "$programs/"
	done
	say "Building the stand-in kubelet"
	go build -C "$root/test/standin" -ldflags "-s -w" -o "$root/bin/standin/" . ./standin-shim
	cp "$root"/bin/standin/* "$programs/"
}

# detach closes the caller's files, so that no pipe or lock stays open as long as the cluster runs.
detach() {
	for path in /proc/self/fd/*; do
		((${path##*/} <= 2)) || eval "exec ${path##*/}>&-"
	done
	exec setsid "$@" </dev/null &>"$cluster_dir/standin.log"
}

node_up() {
	local busybox pid
	check_host
	gather_programs
	busybox=$("$root/hack/image.sh" busybox)
	node_load "$busybox"

	say "Starting etcd, the control plane and the stand-in kubelet"
	detach "$programs/standin" run "$cluster_dir" "$programs" &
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

node_load() { "$programs/standin" load "$cluster_dir" "$1" >&2; }
