{{- /* snug.configure sets the values in a Deployment, and prints nothing. */}}
{{- define "snug.configure" }}
  {{- $pod := .deployment.spec.template.spec }}
  {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
    {{- $_ := get $.values $field | default (get $pod $field) | default list | set $pod $field }}
  {{- end }}

  {{- $container := first $pod.containers }}
  {{- $tag := splitList ":" $container.image | last }}
  {{- $repository := trimSuffix (print ":" $tag) $container.image }}
  {{- $image := printf "%s:%s" (default $repository .values.image.repository) (default $tag .values.image.tag | toString) }}
  {{- $_ := set $container "image" $image }}
  {{- range $container.env }}
    {{- if eq .name "SNUG_IMAGE" }}{{ $_ := set . "value" $image }}{{ end }}
  {{- end }}

  {{- if eq $container.name "manager" }}
    {{- $_ := set .deployment.spec "replicas" .values.manager.replicas }}
    {{- $_ := set $container "resources" .values.manager.resources }}
  {{- end }}
{{- end }}
