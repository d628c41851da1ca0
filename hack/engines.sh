#!/usr/bin/env bash
# Runs other projects' workflow engines on the local cluster.
#
#   hack/engines.sh build ENGINE...    build them into the cache, which needs no cluster
#   hack/engines.sh install ENGINE...  also load their images, and apply their own manifests as hack/engines changes them
#   hack/engines.sh test ENGINE...     also run test/engines. Start it with: make engines
#
# An engine written in Go is built inside its own module, so with the dependencies that its release had.
# The others are fetched from PyPI or Maven Central, and each becomes the image ENGINE:dev.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

[[ $(uname) == Linux ]] || die "the engines' images are made of programs built on this host, so they need Linux"
shopt -s inherit_errexit

declare -A modules=(
	[argo]=github.com/argoproj/argo-workflows/v4@v4.0.5
	[jobset]=sigs.k8s.io/jobset@v0.12.0
	[kueue]=sigs.k8s.io/kueue@v0.17.0
	[tekton]=github.com/tektoncd/pipeline@v1.16.0
)

# Each image is NAME:PACKAGE:PATH, where PATH is the program's place in the project's own image.
declare -A images=(
	[argo]="argoexec:cmd/argoexec:/bin/argoexec argo-controller:cmd/workflow-controller:/bin/workflow-controller"
	[jobset]="jobset::/manager"
	[kueue]="kueue:cmd/kueue:/manager"
	[tekton]="tekton-controller:cmd/controller:/ko-app/controller tekton-webhook:cmd/webhook:/ko-app/webhook
		tekton-entrypoint:cmd/entrypoint:/ko-app/entrypoint"
)

declare -A namespaces=([argo]=argo [jobset]=jobset-system [kueue]=kueue-system [tekton]=tekton-pipelines)

# manifests prints what the engine's project installs, from the top of its source.
manifests() {
	case $engine in
	argo)
		local_kubectl create namespace argo --dry-run=client --output yaml
		echo ---
		local_kubectl kustomize manifests/cluster-install
		;;
	jobset | kueue) local_kubectl kustomize config/default ;;
	tekton) awk 'FNR == 1 {print "---"} 1' config/[0-9]*/*.yaml config/*.yaml ;;
	esac
}

fetch() {
	go mod download -C "$scratch" "${modules[$engine]}"
	cp -R --no-preserve mode "$(go list -C "$scratch" -m -f '{{.Dir}}' "${modules[$engine]}")" "$scratch/source"
	# A Go module leaves out its repository's symbolic links, and Argo's executor needs this one.
	[[ $engine != argo ]] || ln -s signal_darwin.go "$scratch/source/workflow/executor/osspecific/signal_linux.go"
	mv -T "$scratch/source" "$folder/source"
}

# compile PACKAGE NAME turns optimisation off, which shortens the build.
compile() {
	say "Building $2, which takes minutes the first time"
	go build -C "$folder/source" -mod readonly -buildvcs=false -gcflags 'all=-N -l -dwarf=false' -ldflags '-s -w' -o "$scratch/$2" "./$1"
	mv "$scratch/$2" "$folder"
}

build() {
	(cached "$folder/source" fetch >/dev/null)
	for image in ${images[$engine]}; do
		IFS=: read -r name package _ <<<"$image"
		(cached "$folder/$name" compile "$package" "$name" >/dev/null)
	done
}

install() (
	for image in ${images[$engine]}; do
		IFS=: read -r name _ path <<<"$image"
		archive=$("$root/hack/image.sh" "$name:dev" "$path=$folder/$name")
		"$root/hack/cluster.sh" load "$archive"
	done
	overlay=$(mktemp -d "$root/bin/overlay.XXXXXX")
	trap 'rm -rf "$overlay"' EXIT
	(cd "$folder/source" && manifests) >"$overlay/upstream.yaml"
	cp "$root/hack/engines/$engine.yaml" "$overlay/kustomization.yaml"
	local_kubectl apply --server-side --force-conflicts --kustomize "$overlay" >/dev/null
	local_kubectl rollout status deployment --namespace "${namespaces[$engine]}" --timeout 5m
)

# The programs that a fetched engine's image needs beside it.
declare -A companions=(
	[airflow]=bash [dagster]="" [nextflow]="bash date ps" [prefect]="" [snakemake]="bash git rsync" [spark]=bash
)

# packaged fetches the engine, and sets parts to what its image holds.
packaged() {
	read -ra parts <<<"${companions[$engine]}"
	if [[ $engine == nextflow ]]; then
		launcher=$("$root/hack/nextflow.sh")
		parts+=("/opt/bin=${launcher%/*}")
	else
		parts+=("/opt=$("$root/hack/python-engine.sh" "$engine")")
	fi
	[[ ! $engine =~ nextflow|snakemake ]] || parts+=("$root/bin/snug") # For snug recommend.
	[[ ! $engine =~ nextflow|spark ]] || parts+=("/opt/java=$(java_home)")
	[[ ! -d $root/hack/engines/$engine ]] || parts+=("/opt=$root/hack/engines/$engine")
}

load_packaged() {
	archive=$("$root/hack/image.sh" "$engine:dev" "${parts[@]}")
	"$root/hack/cluster.sh" load "$archive"
	rm "$archive"
}

known=$(printf '%s\n' jobs "${!modules[@]}" "${!companions[@]}" | sort | xargs)
[[ $# -ge 2 && $1 =~ ^(build|install|test)$ ]] || die "usage: hack/engines.sh build | install | test ENGINE..."
for engine in "${@:2}"; do
	[[ " $known " == *" $engine "* ]] || die "no engine is named '$engine'. There are: $known"
done
[[ $1 == build || -e $root/bin/kubeconfig ]] || die "no cluster is running. Start one: make deploy WEBHOOK=true"

for engine in "${@:2}"; do
	if [[ -v modules[$engine] ]]; then
		folder=$cache/$engine-${modules[$engine]#*@}
		build
		[[ $1 == build ]] || install
	elif [[ -v companions[$engine] ]]; then
		packaged
		[[ $1 == build ]] || load_packaged
	fi
done
if [[ $1 == test ]]; then
	pace=(-timeout 3h)
	aim_tests
	SNUG_E2E_ENGINES=${*:2} go test -C "$root" -v -count 1 "${pace[@]}" ./test/engines
fi
