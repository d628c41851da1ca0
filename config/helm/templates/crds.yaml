{{- /* The CRDs are a template, so that an upgrade updates them. An annotation keeps them at an uninstall. */ -}}
{{ .Files.Get "files/crds.yaml" }}
