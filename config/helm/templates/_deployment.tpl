{{- /* snug.configure sets the values in a Deployment, and prints nothing. */}}
{{- define "snug.configure" }}
  {{- $pod := .deployment.spec.template.spec }}
  {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
    {{- with get $.values $field }}{{ $_ := set $pod $field . }}{{ end }}
  {{- end }}
  {{- with .values.priorityClassName | default (and (.values.priorityClass).enabled "snug") }}
    {{- $_ := set $pod "priorityClassName" . }}
  {{- end }}

  {{- $container := first $pod.containers }}
  {{- $tag := splitList ":" $container.image | last }}
  {{- $repository := trimSuffix (print ":" $tag) $container.image }}
  {{- $image := printf "%s:%s" (default $repository .values.image.repository) (default $tag .values.image.tag | toString) }}
  {{- $_ := set $container "image" $image }}
  {{- range $container.env }}
    {{- if eq .name "SNUG_IMAGE" }}{{ $_ := set . "value" $image }}{{ end }}
  {{- end }}

  {{- $own := get .values $container.name }}
  {{- if hasKey $own "replicas" }}{{ $_ := set .deployment.spec "replicas" $own.replicas }}{{ end }}
  {{- if hasKey $own "resources" }}{{ $_ := set $container "resources" $own.resources }}{{ end }}

  {{- $args := $container.args }}
  {{- with $own.immutableTags }}{{ $args = join "," . | print "--immutable-tags=" | append $args }}{{ end }}
  {{- if hasKey $own "registries" }}{{ $args = join "," $own.registries | print "--registries=" | append $args }}{{ end }}
  {{- if $own.readPullSecrets }}{{ $args = append $args "--read-pull-secrets" }}{{ end }}
  {{- $_ := set $container "args" $args }}
{{- end }}
