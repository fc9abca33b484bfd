{{- if .Values.controller.allowSurge }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-surge" "clusterScoped" true) }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rekindle-surge }
subjects:
  - { kind: ServiceAccount, name: rekindle-controller, namespace: {{ .Release.Namespace | quote }} }
  {{- if .Values.cleanup.enabled }}
  - { kind: ServiceAccount, name: rekindle-cleanup, namespace: {{ .Release.Namespace | quote }} }
  {{- end }}
{{- end }}
