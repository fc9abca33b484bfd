{{- range (.Files.Get "generated/rules.yaml" | fromYaml).offered }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "rekindle.metadata" (dict "root" $ "name" .name "clusterScoped" true "labels" .labels) }}
rules: {{- toYaml .rules | nindent 2 }}
{{- end }}
