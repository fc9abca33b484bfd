{{- if .Values.agent.enabled }}
{{- $name := "rekindle-agent" }}
{{- $rules := (.Files.Get "generated/rules.yaml" | fromYaml).agent }}
apiVersion: v1
kind: ServiceAccount
{{ include "rekindle.metadata" (dict "root" $ "name" $name) }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "ClusterRole" "name" $name "account" $name "rules" $rules) }}
{{- if (.Values.openshift).enabled }}
{{- $use := dict "apiGroups" (list "security.openshift.io") "resources" (list "securitycontextconstraints") "resourceNames" (list "privileged") "verbs" (list "use") }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "Role" "name" $name "account" $name "rules" (list $use)) }}
{{- end }}
{{- if include "rekindle.since130" $ }}
---
{{ .Files.Get "generated/agent-confinement.yaml" | replace ":rekindle-system:" (printf ":%s:" .Release.Namespace) }}
{{- end }}
{{- end }}
