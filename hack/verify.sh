#!/usr/bin/env bash
# Fails if `make generate` would change a file. It works on a copy, and so changes none itself.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -C "$root" -c --exclude ./.git --exclude ./bin --exclude ./dist . | tar -C "$copy" -x
make -C "$copy" --no-print-directory generate
diff -ru --exclude .git --exclude bin --exclude dist "$root" "$copy" ||
	die "generated files are out of date. Run: make generate"
