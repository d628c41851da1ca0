#!/usr/bin/env bash
# Runs the end-to-end tests, and then the nodes' conformance tests, on the local cluster. Start it with: make e2e
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

pace=(-parallel 8 -timeout 20m)
aim_tests

go test -C "$root" -v -count 1 "${pace[@]}" ./test/e2e/...
[[ $(uname) != Linux ]] || go test -C "$root/test/standin" -count 1 "${pace[@]}" ./conformance
