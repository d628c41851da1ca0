# shellcheck shell=bash
# What the scripts in this folder share. Source it; do not run it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${SNUG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/snug}

# One setting for every build, so that no package is compiled twice.
export CGO_ENABLED=0

say() { echo "$*" >&2; }

die() {
	say "error: $*"
	exit 1
}

have() { command -v "$1" >/dev/null; }

# need PROGRAM HOW_TO_INSTALL_IT
need() { have "$1" || die "$1 is not installed. To install it: $2"; }

sha256() {
	if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

tool() { "$root/hack/tool.sh" "$1"; }

need go "see https://go.dev/doc/install"
