{{/* Names are fixed, because the programs rely on them and a cluster has one rekindle. */}}

{{- define "rekindle.labels" -}}
app.kubernetes.io/name: rekindle
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the component. */}}
{{- define "rekindle.selector" -}}
app.kubernetes.io/name: rekindle
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes root and name, and optionally namespace, clusterScoped, labels and annotations. */}}
{{- define "rekindle.metadata" -}}
metadata:
  name: {{ .name }}
  {{- if not .clusterScoped }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  {{- end }}
  labels: {{ merge (dict) (.labels | default dict) (include "rekindle.labels" .root | fromYaml) | toJson }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}

{{/* A role and its binding. Takes kind, rules and account, besides what rekindle.metadata takes. */}}
{{- define "rekindle.boundRole" -}}
{{- $metadata := include "rekindle.metadata" (set . "clusterScoped" (eq .kind "ClusterRole")) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
{{ $metadata }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
{{ $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .account }}, namespace: {{ .root.Release.Namespace | quote }} }
{{- end }}

{{/* Takes root. The agent also gives own, which overrides parts of the value `image`. */}}
{{- define "rekindle.image" -}}
{{- $own := .own | default dict -}}
{{- $shared := .root.Values.image -}}
{{- /* A digest belongs to one image. */ -}}
{{- $image := merge (dict) $own (or $own.repository $own.tag | empty | ternary $shared (omit $shared "digest")) -}}
{{- $version := $image.digest | empty | ternary (print ":" ($image.tag | default .root.Chart.AppVersion)) (print "@" $image.digest) -}}
{{- $reference := print (required "image.repository is empty" $image.repository) $version -}}
{{- /* Only a released chart has this file. As values, its digests would stick to an image that the user names. */ -}}
{{- $released := .root.Files.Get "files/released-images.yaml" | fromYaml -}}
{{- if and (eq $image.repository ($released.repository | default "")) (not (or $image.tag $image.digest)) -}}
{{- $reference = and (hasKey . "own") (not $own.repository) | ternary $released.agent $released.controller -}}
{{- end -}}
image: {{ $reference | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}

{{/* What every pod's spec has. Takes root, and values: the section of the component. */}}
{{- define "rekindle.placement" -}}
enableServiceLinks: false
nodeSelector: {{ merge (dict) (.values.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toJson }}
{{- with .values.affinity }}
affinity: {{ toJson . }}
{{- end }}
{{- with .values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with .root.Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{/* The only node left may be cordoned. */}}
{{- define "rekindle.controllerTolerations" -}}
{{- $cordon := dict "key" "node.kubernetes.io/unschedulable" "operator" "Exists" "effect" "NoSchedule" -}}
tolerations: {{ append (.Values.controller.tolerations | default list) $cordon | toJson }}
{{- end }}

{{/* The user ID is left to the image, or to a platform that assigns one. */}}
{{- define "rekindle.restricted" -}}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{/* Takes a flag and its value. Kubernetes would expand $(NAME) and $$ in it. */}}
{{- define "rekindle.flag" -}}
{{ printf "--%s=%v" (first .) (last .) | replace "$" "$$" | toJson }}
{{- end }}

{{/*
The version of Kubernetes to render for. With no cluster and no --kube-version, Helm 3.N reports 1.(N+15).0, which up to
Helm 3.14 would leave out the admission policy without a word. Only a cluster lists the kinds of its APIs.
*/}}
{{- define "rekindle.kubeVersion" -}}
{{- $reported := .Capabilities.KubeVersion.Version -}}
{{- $helmMinor := regexFind `^v?3\.[0-9]+` .Capabilities.HelmVersion.Version | splitList "." | last -}}
{{- $isGuess := and (eq $reported (printf "v1.%d.0" (add $helmMinor 15))) (not (.Capabilities.APIVersions.Has "apps/v1/DaemonSet")) -}}
{{- $isGuess | ternary "v1.30.0" $reported -}}
{{- end }}

{{/* Not empty from the version on that has admission policies, tokens that name their node, and appArmorProfile. */}}
{{- define "rekindle.since130" -}}
{{- if semverCompare ">=1.30.0-0" (include "rekindle.kubeVersion" .) }}true{{ end -}}
{{- end }}

{{/* The user's variables, and ours for Node.js unless they set that. Takes values and semiSpaceMib. */}}
{{- define "rekindle.extraEnv" -}}
{{- $env := .values.extraEnv | default list -}}
{{- $names := list -}}
{{- range $env }}{{ $names = append $names .name }}{{ end -}}
{{- if not (has "NODE_OPTIONS" $names) -}}
{{- $env = prepend $env (dict "name" "NODE_OPTIONS" "value" (print "--max-semi-space-size=" .semiSpaceMib)) -}}
{{- end -}}
{{ toYaml $env }}
{{- end }}
