{{- range $component := .Values.agent.enabled | ternary (list "controller" "agent") (list "controller") }}
{{- $selector := include "rekindle.selector" $component | fromYaml }}
---
apiVersion: v1
kind: Service
{{ include "rekindle.metadata" (dict "root" $ "name" (printf "rekindle-%s" $component) "labels" $selector) }}
spec:
  clusterIP: None
  selector: {{ toJson $selector }}
  ports:
    - { name: metrics, port: 8080, targetPort: metrics }
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle" "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: rekindle }
  endpoints:
    - port: metrics
      honorLabels: true
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ . }}
      {{- end }}
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle" "labels" .Values.alerts.labels) }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-dashboard" "labels" .Values.dashboard.labels) }}
data:
  rekindle.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
