# shellcheck shell=bash disable=SC2034 # Other scripts use the variables.
# What the scripts in this folder share. Source it; do not run it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${SNUG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/snug}

# One setting for every build, so that no package is compiled twice.
export CGO_ENABLED=0

# hack/setup.sh unpacks here what the machine lacks.
fetched=$cache/host
export PATH=$PATH:$fetched

say() { echo "$*" >&2; }

die() {
	say "error: $*"
	exit 1
}

have() { command -v "$1" >/dev/null; }

# with_progress TITLE COMMAND... shows that a command is still at work, for as long as it is.
with_progress() (
	say "$1"
	(
		SECONDS=0
		while sleep 15 </dev/null &>/dev/null; do say "  $1: ${SECONDS} s so far"; done
	) >/dev/null &
	trap 'kill $! 2>/dev/null' EXIT
	"${@:2}"
)

# need PROGRAM HOW_TO_INSTALL_IT
need() { have "$1" || die "$1 is not installed. To install it: $2"; }

sha256() {
	if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# cached PATH COMMAND... runs COMMAND with $scratch set, unless PATH exists, and prints PATH.
cached() {
	if [[ ! -e $1 ]]; then
		mkdir -p "$(dirname "$1")"
		scratch=$(mktemp -d "$cache/tmp.XXXXXX")
		trap 'rm -rf "$scratch"' EXIT
		"${@:2}" >&2
	fi
	echo "$1"
}

tool() { "$root/hack/tool.sh" "$1"; }

need go "see https://go.dev/doc/install"

java_home() {
	need java "sudo apt-get install default-jre-headless"
	java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p'
}

default_node() {
	if have docker && docker info &>/dev/null; then echo kind; else echo local; fi
}

# The local cluster's state. Checkouts that name the same folder share one cluster.
cluster_dir=${SNUG_CLUSTER_DIR:-$root/bin/_cluster}
[[ $cluster_dir == /* ]] || cluster_dir=$PWD/$cluster_dir

# local_kubectl never reads the user's kubeconfig or preferences, or writes to ~/.kube.
local_kubectl() {
	KUBERC=off "$root/bin/kubectl" --kubeconfig "$root/bin/kubeconfig" --cache-dir "$cluster_dir/kubectl" "$@"
}

# aim_tests points the tests at the local cluster. For an emulated node, it also slows the flags in pace.
aim_tests() {
	export SNUG_E2E_KUBECONFIG=$root/bin/kubeconfig
	if [[ $(<"$cluster_dir/node") == vm ]]; then
		export SNUG_E2E_SLOWDOWN=${SNUG_E2E_SLOWDOWN:-6}
		pace=(-parallel 3 -timeout 3h)
	fi
}

# build_program OUTPUT PACKAGE builds one of snug's programs, for $GOOS and $GOARCH if they are set.
build_program() {
	with_progress "Building ${1#"$root"/}" go build -C "$root" -ldflags "-s -w -X snug.dev/snug/internal/version.Version=${VERSION:-dev}" -o "$1" "$2"
}

# build_for_image ARCHITECTURE prints a folder that holds what goes into snug's image.
build_for_image() {
	local dir=$root/bin/linux/$1
	GOOS=linux GOARCH=$1 build_program "$dir/snug" ./cmd/snug || return
	GOOS=linux GOARCH=$1 build_program "$dir/snug-probe" ./cmd/snug-probe || return
	echo "$dir"
}

image_tool() {
	go build -C "$root/hack/image" -o "$root/bin/image" . && "$root/bin/image" "$@"
}

platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}

check_platforms() {
	for platform in $platforms; do
		[[ $platform =~ ^(linux|darwin)/(amd64|arm64)$ ]] ||
			die "PLATFORMS holds '$platform', but takes linux/amd64, linux/arm64, darwin/amd64 and darwin/arm64"
	done
	[[ $platforms == *linux/* ]] || die "PLATFORMS needs a Linux platform, for the image"
}

# build_for_platforms sets image_folders to build_for_image's folder for each Linux platform.
build_for_platforms() {
	image_folders=()
	for platform in $platforms; do
		[[ $platform != linux/* ]] || image_folders+=("$(build_for_image "${platform#linux/}")")
	done
}

# with_tag IMAGE checks an image's name, and prints it with the version as its tag if it has none.
with_tag() {
	[[ $1 =~ ^[a-z0-9][A-Za-z0-9._:/-]*$ ]] || die "IMAGE is '$1', but must look like registry.example.com/snug:1.2.3"
	if [[ ${1##*/} == *:* ]]; then echo "$1"; else echo "$1:${VERSION:-dev}"; fi
}

# render IMAGE FOLDER... prints the manifests of some folders of config, set to run IMAGE.
# Standard input holds more lines for the kustomization.
render() (
	kubectl=$(tool kubectl)
	mkdir -p "$root/bin"
	overlay=$(mktemp -d "$root/bin/overlay.XXXXXX")
	trap 'rm -rf "$overlay"' EXIT
	name=${1%@*}
	{
		echo "images: [{name: snug, newName: '${name%:*}', newTag: '${name##*:}', digest: '${1:${#name}+1}'}]"
		echo "resources:"
		printf -- '- ../../config/%s\n' "${@:2}"
		cat
	} >"$overlay/kustomization.yaml"
	"$kubectl" kustomize "$overlay"
)
