#!/usr/bin/env bash
# Prints the checkout's semantic version: its release tag, or else a prerelease named after the commit.
cd "$(dirname "$0")/.." || exit
if tag=$(git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null); then
	echo "${tag#v}"
elif commit=$(git describe --always --exclude '*' --dirty 2>/dev/null); then
	echo "0.0.0-g$commit"
else
	echo 0.0.0-dev
fi
