#!/usr/bin/env bash
# Prints the path of a pinned tool, after fetching or building it if the cache lacks it.
#
#   hack/tool.sh NAME      a folder of hack/tools, or one of Kubernetes' programs
#   hack/tool.sh helm3     or helm4, which need micromamba
#   hack/tool.sh envtest   a folder with etcd and kube-apiserver, for KUBEBUILDER_ASSETS
#
# The cache is $SNUG_CACHE, or else ~/.cache/snug. An entry is named after its version and
# appears by a rename, so checkouts can share the cache and run this at the same time.
# With $SNUG_KUBERNETES set to a release such as 1.37.3, Kubernetes' programs are built from its source.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

kubernetes_version=${SNUG_KUBERNETES:-1.34.3}
kubernetes_programs=(kube-apiserver kube-controller-manager kube-scheduler kubectl kubelet kube-proxy)
kubernetes_releases=${SNUG_KUBERNETES_RELEASES:-https://dl.k8s.io/release}
# Kubernetes releases no server for macOS, so controller-tools' build stands in there.
envtest_version=v1.34.1
envtest_releases=https://github.com/kubernetes-sigs/controller-tools/releases/download
helm3_version=3.19.0 helm4_version=4.2.0

build_go_tool() {
	local module=$root/hack/tools/$1 package
	package=$(go list -C "$module" -f '{{.ImportPath}}' tool)
	with_progress "Building $1" go build -C "$module" -o "$scratch/$1" "$package"
	mv "$scratch/$1" "$2"
}

go_tool() {
	local version path
	version=$(sha256 "$root/hack/tools/$1/go.mod" | cut -c-12)
	path=$cache/$1-$version/$1
	cached "$path" build_go_tool "$1" "$path"
}

download() {
	go run "$root/hack/fetch/main.go" "$1" ||
		die "cannot download $1. Put micromamba on the PATH, or set KUBEBUILDER_ASSETS to a folder that holds Kubernetes' programs"
}

from_conda_forge() {
	micromamba create --quiet --yes --prefix "$scratch/env" --override-channels --channel conda-forge \
		"kubernetes-server=$kubernetes_version" "kubernetes-client=$kubernetes_version"
	for program in "${kubernetes_programs[@]}"; do
		cp "$scratch/env/bin/$program" "$scratch/bin/"
	done
}

from_kubernetes_release() {
	local url want
	url=$kubernetes_releases/v$kubernetes_version/bin/linux/$(go env GOHOSTARCH)/$1
	download "$url" >"$scratch/bin/$1"
	want=$(download "$url.sha256")
	[[ $(sha256 "$scratch/bin/$1") == "${want:0:64} "* ]] || die "$url does not match its checksum"
	chmod +x "$scratch/bin/$1"
}

from_envtest_release() {
	local name=envtest-$envtest_version
	download "$envtest_releases/$name/$name-darwin-$(go env GOHOSTARCH).tar.gz" |
		tar -xz -C "$scratch/bin" --strip-components 2
}

# Kubernetes' go.mod takes its own libraries from folders that its module leaves out, so their releases stand in.
from_source() (
	cd "$scratch"
	go mod download "k8s.io/kubernetes@v$kubernetes_version"
	cp -R --no-preserve mode "$(go list -m -f '{{.Dir}}' "k8s.io/kubernetes@v$kubernetes_version")" source
	cd source
	rm -rf go.work vendor
	sed -i -E "s|^(\s*)(k8s.io/\S+) => \./staging/.*|\1\2 => \2 v0.${kubernetes_version#1.}|" go.mod
	go build -mod mod -buildvcs=false -gcflags all=-dwarf=false -o ../bin/ \
		-ldflags "-s -w -X k8s.io/component-base/version.gitVersion=v$kubernetes_version" "./cmd/$1"
)

fetch_kubernetes() {
	mkdir "$scratch/bin"
	if [[ -n ${SNUG_KUBERNETES:-} ]]; then
		with_progress "Building $1" from_source "$1"
	elif [[ $(uname) == Darwin ]]; then
		with_progress "Fetching $1" from_envtest_release
	elif have micromamba; then
		with_progress "Fetching Kubernetes" from_conda_forge
	else
		with_progress "Fetching $1" from_kubernetes_release "$1"
	fi
	[[ -x $scratch/bin/$1 ]] || die "there is no $1 for $(uname). Start Docker, and use NODE=kind"
	mv "$scratch"/bin/* "$2"
}

kubernetes_tool() {
	local folder=$cache/kubernetes-$kubernetes_version
	cached "$folder/$1" fetch_kubernetes "$1" "$folder"
}

fetch_helm() {
	need micromamba "see https://mamba.readthedocs.io"
	micromamba create --quiet --yes --prefix "$scratch/env" --override-channels --channel conda-forge "kubernetes-helm=$1"
	mv "$scratch/env/bin/helm" "$2"
}

helm_tool() {
	local version=$1_version
	cached "$cache/helm-${!version}/helm" fetch_helm "${!version}" "$cache/helm-${!version}/helm"
}

# etcd is always built, because Debian and conda-forge have 3.4, which breaks client-go's watches.
envtest_folder() {
	local etcd path folder
	tool kube-apiserver >/dev/null # A download that fails should do so before a long build.
	etcd=$(tool etcd)
	folder=$cache/envtest-$kubernetes_version-$(basename "$(dirname "$etcd")")
	mkdir -p "$folder"
	for program in etcd kube-apiserver kubectl; do
		path=$(tool $program)
		[[ -x $folder/$program ]] || ln -sf "$path" "$folder/" || [[ -x $folder/$program ]]
	done
	echo "$folder"
}

[[ $# == 1 ]] || die "usage: hack/tool.sh NAME"
assets=${KUBEBUILDER_ASSETS:-}
if [[ -n $assets && $1 == envtest ]]; then
	echo "$assets"
elif [[ -n $assets && -x $assets/$1 ]]; then
	echo "$assets/$1"
elif [[ $1 == envtest ]]; then
	envtest_folder
elif [[ " ${kubernetes_programs[*]} " == *" $1 "* ]]; then
	kubernetes_tool "$1"
elif [[ $1 == helm[34] ]]; then
	helm_tool "$1"
elif [[ -f $root/hack/tools/$1/go.mod ]]; then
	go_tool "$1"
else
	die "no tool is named $1. See hack/tools"
fi
