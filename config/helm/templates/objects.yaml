{{- /* Every object comes from the manifests in files/, with the release's namespace and the values set in it.
     The brackets around newer values are for --reuse-values, which leaves them unset. */}}
{{- $webhook := or .Values.webhook.enabled (.Values.policy).enabled }}
{{- $files := list (ternary "manager" "manager-without-workflows" .Values.workflows.enabled) "monitoring" }}
{{- if $webhook }}{{ $files = append $files "webhook" }}{{ end }}
{{- if .Values.webhook.readPullSecrets }}{{ $files = append $files "pull-secrets" }}{{ end }}
{{- if (.Values.podDisruptionBudget).enabled }}{{ $files = append $files "disruption-budgets" }}{{ end }}
{{- if (.Values.priorityClass).enabled }}{{ $files = append $files "priority" }}{{ end }}
{{- $manifests := list }}
{{- range $files }}
  {{- $manifests = printf "files/%s.yaml" . | $.Files.Get | splitList "\n---\n" | concat $manifests }}
{{- end }}
{{- $policy := include "snug.policy" . }}

{{- range $manifests }}
  {{- $object := fromYaml . }}
  {{- $wanted := ne $object.kind "Namespace" }}

  {{- $namespaced := default list $object.subjects | concat (list $object.metadata) }}
  {{- range $object.webhooks }}
    {{- $namespaced = append $namespaced .clientConfig.service }}
  {{- end }}
  {{- range $namespaced }}
    {{- if .namespace }}{{ $_ := set . "namespace" $.Release.Namespace }}{{ end }}
  {{- end }}

  {{- $component := get $object.metadata.labels "app.kubernetes.io/component" }}
  {{- if eq $object.kind "CustomResourceDefinition" }}
    {{- /* As part of the release they are upgraded with it. This keeps them at an uninstall. */}}
    {{- $_ := set $object.metadata.annotations "helm.sh/resource-policy" "keep" }}
  {{- else if eq $object.kind "Deployment" }}
    {{- include "snug.configure" (dict "deployment" $object "values" $.Values) }}
  {{- else if eq $component "webhook" }}
    {{- $wanted = $webhook }}
  {{- else if eq $component "monitoring" }}
    {{- $own := eq $object.kind "PrometheusRule" | ternary $.Values.prometheusRule $.Values.serviceMonitor }}
    {{- $wanted = ($own).enabled }}
    {{- range $name, $value := ($own).labels }}{{ $_ := toString $value | set $object.metadata.labels $name }}{{ end }}
  {{- else if and (eq $object.kind "ServiceAccount") $policy (not (get (fromYaml $policy).metadata.annotations "helm.sh/hook")) }}
    {{- /* This tells snug.policy, at the next upgrade, that the release already has the rule set. */}}
    {{- $_ := set $object.metadata "annotations" (dict "snug.dev/release-has-policy" "true") }}
  {{- end }}

  {{- if $wanted }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}

{{- with $policy }}
---
{{ . }}
{{- end }}
