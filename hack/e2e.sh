#!/usr/bin/env bash
# Runs the end-to-end tests, and then the nodes' conformance tests, on the local cluster. Start it with: make e2e
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

export SNUG_E2E_KUBECONFIG=$root/bin/kubeconfig
pace=(-parallel 8 -timeout 20m)
if [[ $(<"$cluster_dir/node") == vm ]]; then
	export SNUG_E2E_SLOWDOWN=${SNUG_E2E_SLOWDOWN:-6}
	pace=(-parallel 3 -timeout 3h)
fi

go test -C "$root" -v -count 1 "${pace[@]}" ./test/e2e/...
[[ $(uname) != Linux ]] || go test -C "$root/test/standin" -count 1 "${pace[@]}" ./conformance
