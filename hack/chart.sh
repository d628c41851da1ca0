#!/usr/bin/env bash
# Writes the Helm chart into a new folder: hack/chart.sh FOLDER VERSION IMAGE
#
# The chart carries the kustomize manifests as files, and sets their fields, so the two cannot drift apart.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

[[ $# == 3 ]] || die "usage: hack/chart.sh FOLDER VERSION IMAGE"
chart=$1 version=$2 image=$3

cp -R "$root/config/helm" "$chart"
cp "$root/LICENSE" "$chart/"
printf 'version: "%s"\nappVersion: "%s"\n' "$version" "$version" >>"$chart/Chart.yaml"
mkdir "$chart/files"
render "$image" default </dev/null >"$chart/files/manager.yaml"
render "$image" without-workflows </dev/null >"$chart/files/manager-without-workflows.yaml"
for folder in webhook policy monitoring disruption-budgets; do
	render "$image" "$folder" </dev/null >"$chart/files/$folder.yaml"
done
cp "$root/config/pull-secrets/rbac.yaml" "$chart/files/pull-secrets.yaml"
cp "$root/config/priority/class.yaml" "$chart/files/priority.yaml"
