{{- $values := .Values.controller }}
{{- $selector := include "rekindle.selector" "controller" | fromYaml }}
{{- $webhook := .Values.webhook.enabled }}
{{- $certManager := and $webhook .Values.webhook.certManager.enabled }}
apiVersion: apps/v1
kind: Deployment
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-controller" "labels" $selector) }}
spec:
  replicas: {{ required "controller.replicas is empty" $values.replicas }}
  selector:
    matchLabels: {{ toJson $selector }}
  # A surge would count the old pods when it spreads the new ones, which could then end on one node.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  template:
    metadata:
      labels: {{ merge (dict) $selector ($values.podLabels | default dict) | toJson }}
      {{- with $values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: rekindle-controller
      {{- include "rekindle.placement" (dict "root" $ "values" $values) | nindent 6 }}
      {{- include "rekindle.controllerTolerations" $ | nindent 6 }}
      # Different nodes wherever there are several. Anti-affinity would leave a replica Pending on a one-node cluster.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          {{- if semverCompare ">=1.26.0-0" (include "rekindle.kubeVersion" $) }}
          nodeTaintsPolicy: Honor
          {{- end }}
          labelSelector:
            matchLabels: {{ toJson $selector }}
      containers:
        - name: controller
          {{- include "rekindle.image" (dict "root" $) | nindent 10 }}
          args:
            - controller
            - --log-level={{ required "controller.logLevel is empty" $values.logLevel }}
            - --webhook-bind-address={{ $webhook | ternary ":9443" "0" }}
            {{- if $certManager }}
            - --webhook-cert-dir=/etc/rekindle/webhook
            {{- end }}
            {{- if $values.dryRun }}
            - --dry-run=true
            {{- end }}
            {{- if not (or .Values.agent.enabled $values.allowDrain (.Values.fleetLock).enabled) }}
            - --drain=false
            {{- end }}
            {{- if (.Values.fleetLock).enabled }}
            - --fleetlock-bind-address=:8082
            {{- with .Values.fleetLock.rebootTimeout }}
            - --fleetlock-reboot-timeout={{ . }}
            {{- end }}
            {{- if .Values.fleetLock.acceptPodCIDRs }}
            - --fleetlock-accept-pod-cidrs=true
            {{- end }}
            {{- end }}
            {{- with $values.maxConcurrentFences }}
            - --max-concurrent-fences={{ int . }}
            {{- end }}
            {{- with $values.maxFencesPerNode }}
            - --max-fences-per-node={{ int . }}
            {{- end }}
            {{- with $values.maxFencesPerNodePeriod }}
            - --max-fences-per-node-period={{ . }}
            {{- end }}
            {{- with $values.maxFenceProcesses }}
            - --max-fence-processes={{ int . }}
            {{- end }}
            {{- with $values.witnessTopologyKey }}
            - --witness-topology-key={{ . }}
            {{- end }}
            {{- with $values.recordRetention }}
            - --record-retention={{ . }}
            {{- end }}
            {{- if and (hasKey $values "maxRecords") (ne (int $values.maxRecords) 20000) }}
            - --max-records={{ int $values.maxRecords }}
            {{- end }}
            {{- with $values.kuredDaemonSet }}
            - {{ include "rekindle.flag" (list "kured-daemonset" .) }}
            {{- end }}
            {{- range $values.allowFenceOptions }}
            - {{ include "rekindle.flag" (list "allow-fence-option" .) }}
            {{- end }}
            {{- range $values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: NODE_IP, valueFrom: { fieldRef: { fieldPath: status.hostIP } } }
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
            {{- include "rekindle.extraEnv" (dict "values" $values "semiSpaceMib" 4) | nindent 12 }}
          ports:
            - { name: metrics, containerPort: 8080 }
            - { name: health, containerPort: 8081 }
            {{- if $webhook }}
            - { name: webhook, containerPort: 9443 }
            {{- end }}
            {{- if (.Values.fleetLock).enabled }}
            - { name: fleetlock, containerPort: 8082 }
            {{- end }}
          readinessProbe: { httpGet: { path: /readyz, port: health }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /healthz, port: health }, timeoutSeconds: 5, failureThreshold: 9 }
          resources: {{ $values.resources | default dict | toJson }}
          {{- include "rekindle.restricted" $ | nindent 10 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            # Where fence agents keep tokens and keys. A volume on all of /run would lie under the service account's.
            - { name: fence-agent-state, mountPath: /run/fence-agents }
            - { name: fence-agent-state, mountPath: /run/cluster }
            {{- if $certManager }}
            - { name: certificate, mountPath: /etc/rekindle/webhook, readOnly: true }
            {{- end }}
            {{- range $values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: { medium: Memory, sizeLimit: 64Mi } }
        - { name: fence-agent-state, emptyDir: { medium: Memory, sizeLimit: 8Mi } }
        {{- if $certManager }}
        - { name: certificate, secret: { secretName: rekindle-webhook-tls } }
        {{- end }}
        {{- range $values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "rekindle.metadata" (dict "root" $ "name" "rekindle-controller") }}
spec:
  maxUnavailable: 1
  {{- if semverCompare ">=1.27.0-0" (include "rekindle.kubeVersion" $) }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels: {{ toJson $selector }}
