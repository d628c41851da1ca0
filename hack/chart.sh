#!/usr/bin/env bash
# Writes the Helm chart into a new folder: hack/chart.sh FOLDER VERSION IMAGE
#
# Its templates are the kustomize manifests with Helm's values put in, so the two cannot drift apart.
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

[[ $# == 3 ]] || die "usage: hack/chart.sh FOLDER VERSION IMAGE"
chart=$1 version=$2 image=$3

# template FOLDER marks each field that a value sets, and turns the marks into Helm's syntax.
# kustomize looks inside imagePullSecrets, so that field also goes by another name meanwhile.
template() {
	render image:mark "$1" <<-'END' |
		patches:
		- target: {kind: (Namespace|CustomResourceDefinition)}
		  patch: '{$patch: delete, kind: any, metadata: {name: any}}'
		- target: {kind: Deployment}
		  patch: |
		    - {op: add, path: /spec/template/spec/imagePullSecretsMark, value: .Values.imagePullSecrets}
		    - {op: add, path: /spec/template/spec/nodeSelector, value: .Values.nodeSelector}
		    - {op: add, path: /spec/template/spec/tolerations, value: .Values.tolerations}
		- target: {kind: Deployment, name: snug-manager}
		  patch: |
		    - {op: add, path: /spec/replicas, value: .Values.manager.replicas}
		    - {op: add, path: /spec/template/spec/containers/0/resources, value: .Values.manager.resources}
	END
		sed -e 's/: \(\.Values\..*\)/: {{ toJson \1 }}/' \
			-e 's/imagePullSecretsMark/imagePullSecrets/' \
			-e 's/image:mark$/{{ include "snug.image" . }}/' \
			-e 's/ snug-system$/ {{ quote .Release.Namespace }}/' \
			-e 's/snug-system/{{ .Release.Namespace }}/g'
}

mkdir "$chart" "$chart/files"
cp -R "$root/config/helm/templates" "$root/LICENSE" "$chart/"
{
	grep -v '^#' "$root/config/helm/Chart.yaml"
	printf 'version: "%s"\nappVersion: "%s"\n' "$version" "$version"
} >"$chart/Chart.yaml"
tag=${image##*:}
[[ $tag != "$version" ]] || tag=""
sed -e "s|repository: snug\$|repository: ${image%:*}|" -e "s|tag: \"\"|tag: \"$tag\"|" \
	"$root/config/helm/values.yaml" >"$chart/values.yaml"

echo "commonAnnotations: {helm.sh/resource-policy: keep}" | render "$image" crd >"$chart/files/crds.yaml"
template default >"$chart/templates/manager.yaml"
{
	echo '{{- if .Values.webhook.enabled }}'
	template webhook
	echo '{{- end }}'
} >"$chart/templates/webhook.yaml"
