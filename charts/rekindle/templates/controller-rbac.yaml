{{- $rules := .Files.Get "generated/rules.yaml" | fromYaml }}
{{- $name := "rekindle-controller" }}
{{- $ownCertificate := and .Values.webhook.enabled (not .Values.webhook.certManager.enabled) }}
{{- $drains := or .Values.agent.enabled .Values.controller.allowDrain (.Values.fleetLock).enabled | not | not }}
{{- $own := get $rules (print "controller" ($ownCertificate | ternary "" "WithoutCertificate") ($drains | ternary "" "WithoutDrain")) }}
apiVersion: v1
kind: ServiceAccount
{{ include "rekindle.metadata" (dict "root" $ "name" $name "annotations" .Values.controller.serviceAccountAnnotations) }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "ClusterRole" "name" $name "account" $name "rules" $own.cluster) }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "Role" "name" $name "account" $name "rules" $own.namespace) }}
{{- range without (.Values.secretNamespaces | default list | uniq) .Release.Namespace }}
---
{{ include "rekindle.boundRole" (dict "root" $ "kind" "Role" "name" "rekindle-secret-reader" "namespace" . "account" $name "rules" $rules.secretReader) }}
{{- end }}
