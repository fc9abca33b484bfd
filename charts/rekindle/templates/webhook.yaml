{{- if .Values.webhook.enabled }}
{{- $certManager := .Values.webhook.certManager }}
{{- $generated := .Files.Get "generated/webhook.yaml" | fromYaml }}
{{- range $generated.webhooks }}
{{- $_ := set .clientConfig.service "namespace" $.Release.Namespace }}
{{- end }}
{{- $annotations := dict }}
{{- if $certManager.enabled }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/rekindle-webhook" .Release.Namespace) }}
{{- end }}
apiVersion: {{ $generated.apiVersion }}
kind: {{ $generated.kind }}
{{ include "rekindle.metadata" (dict "root" $ "name" $generated.metadata.name "clusterScoped" true "annotations" $annotations) }}
webhooks: {{- toYaml $generated.webhooks | nindent 2 }}
---
apiVersion: v1
kind: Service
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-webhook") }}
spec:
  selector: {{- include "rekindle.selector" "controller" | nindent 4 }}
  ports:
    - { name: https, port: 443, targetPort: webhook }
{{- if $certManager.enabled }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-webhook") }}
spec:
  secretName: rekindle-webhook-tls
  dnsNames: [rekindle-webhook.{{ .Release.Namespace }}.svc]
  issuerRef: {{ $certManager.issuerRef | default (dict "name" "rekindle-webhook") | toJson }}
{{- if not $certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-webhook") }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
{{- end }}
