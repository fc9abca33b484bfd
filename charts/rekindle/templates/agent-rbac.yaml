{{- if .Values.agent.enabled }}
{{- $name := "rekindle-agent" }}
{{- $rules := (.Files.Get "generated/rules.yaml" | fromYaml).agent }}
apiVersion: v1
kind: ServiceAccount
{{ include "rekindle.metadata" (dict "root" $ "name" $name) }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "ClusterRole" "name" $name "account" $name "rules" $rules) }}
{{- if include "rekindle.since130" $ }}
---
{{ .Files.Get "generated/agent-confinement.yaml" | replace ":rekindle-system:" (printf ":%s:" .Release.Namespace) }}
{{- end }}
{{- end }}
