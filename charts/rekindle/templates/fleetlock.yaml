{{- if (.Values.fleetLock).enabled }}
{{- $service := .Values.fleetLock.service }}
{{- $type := $service.type | default "ClusterIP" }}
{{- if and $service.nodePort (eq $type "ClusterIP") }}
{{- fail "fleetLock.service.nodePort needs the type NodePort or LoadBalancer" }}
{{- end }}
apiVersion: v1
kind: Service
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-fleetlock" "annotations" $service.annotations) }}
spec:
  type: {{ $type }}
  {{- with $service.clusterIP }}
  clusterIP: {{ quote . }}
  {{- end }}
  {{- if ne $type "ClusterIP" }}
  # With Cluster, a stranger's call would arrive with the address of the node that passed it on.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "rekindle.selector" "controller" | nindent 4 }}
  ports:
    - name: http
      port: 80
      targetPort: fleetlock
      {{- with $service.nodePort }}
      nodePort: {{ int . }}
      {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-fleetlock" "clusterScoped" true) }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rekindle-fleetlock }
subjects:
  - { kind: ServiceAccount, name: rekindle-controller, namespace: {{ .Release.Namespace | quote }} }
{{- end }}
