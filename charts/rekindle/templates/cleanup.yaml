{{- if .Values.cleanup.enabled }}
{{- $name := "rekindle-cleanup" }}
{{- $rules := (.Files.Get "generated/rules.yaml" | fromYaml).cleanup }}
{{- $hook := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $last := merge (dict "helm.sh/hook-weight" "1" "helm.sh/hook-output-log-policy" "hook-failed") $hook }}
apiVersion: v1
kind: ServiceAccount
{{ include "rekindle.metadata" (dict "root" $ "name" $name "annotations" $hook) }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "ClusterRole" "name" $name "account" $name "rules" $rules.cluster "annotations" $hook) }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "Role" "name" $name "account" $name "rules" $rules.namespace "annotations" $hook) }}
---
apiVersion: batch/v1
kind: Job
{{ include "rekindle.metadata" (dict "root" $ "name" $name "annotations" $last) }}
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {{- include "rekindle.selector" "cleanup" | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "rekindle.placement" (dict "root" $ "values" .Values.controller) | nindent 6 }}
      {{- include "rekindle.controllerTolerations" $ | nindent 6 }}
      containers:
        - name: cleanup
          {{- include "rekindle.image" (dict "root" $) | nindent 10 }}
          args: [cleanup, --stop-controller, --namespace={{ .Release.Namespace }}]
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ .Values.controller.resources | default dict | toJson }}
          {{- include "rekindle.restricted" $ | nindent 10 }}
{{- end }}
