{{- if .Values.networkPolicy.enabled }}
{{- $hasWitnesses := false }}
{{- range append (values (.Values.agent.pools | default dict)) .Values.agent }}
{{- $hasWitnesses = or $hasWitnesses (.watchdog).device (.watchdog).witness }}
{{- end }}
{{- range $component := .Values.agent.enabled | ternary (list "controller" "agent") (list "controller") }}
{{- $isController := eq $component "controller" }}
{{- $egress := and $isController $.Values.networkPolicy.controllerEgress }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "rekindle.metadata" (dict "root" $ "name" (printf "rekindle-%s" $component)) }}
spec:
  podSelector:
    matchLabels: {{- include "rekindle.selector" $component | nindent 6 }}
  policyTypes: [Ingress{{ if $egress }}, Egress{{ end }}]
  ingress:
    - ports: [{ port: metrics }]
      from: {{ $.Values.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toJson }}
    {{- if and $isController $.Values.webhook.enabled }}
    # The API server is no pod, and its address is not known here.
    - ports: [{ port: webhook }]
    {{- end }}
    {{- if and $isController ($.Values.fleetLock).enabled }}
    - ports: [{ port: fleetlock }]
      {{- with $.Values.networkPolicy.fleetLockFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- if and (not $isController) $hasWitnesses }}
    - ports: [{ port: 9746, protocol: UDP }]
      from: [{ podSelector: { matchLabels: {{ include "rekindle.selector" "agent" | fromYaml | toJson }} } }]
    {{- end }}
  {{- with $egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
