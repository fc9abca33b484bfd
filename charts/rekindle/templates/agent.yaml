{{- if .Values.agent.enabled }}
{{- $pools := .Values.agent.pools | default (dict "" dict) }}
{{- range $pool, $overrides := $pools }}
{{- if and (gt (len $pools) 1) (not (or $overrides.nodeSelector $overrides.affinity)) }}
{{- fail (printf "agent.pools.%s needs a nodeSelector or an affinity, so that no node gets two agents" $pool) }}
{{- end }}
{{- $values := omit $.Values.agent "pools" }}
{{- range $key, $value := $overrides }}
{{- $_ := set $values $key $value }}
{{- end }}
{{- $name := printf "rekindle-agent-%s" $pool | trimSuffix "-" }}
{{- $selector := set (include "rekindle.selector" "agent" | fromYaml) "rekindle.dev/daemon-set" $name }}
{{- $watchdog := $values.watchdog | default dict }}
{{- $isWitness := or $watchdog.device $watchdog.witness }}
{{- /* An empty device disarms, whatever else is still set. Only a pool can lack the key. */}}
{{- if and (not (hasKey $watchdog "device")) (or $watchdog.timeout $watchdog.inVm) }}
{{- fail "agent.watchdog.timeout and inVm need a device beside them. A pool's watchdog replaces the whole of agent.watchdog" }}
{{- end }}
{{- $resources := deepCopy ($values.resources | default dict) }}
{{- if $watchdog.device }}
{{- if not (contains "watchdog" $watchdog.device) }}
{{- fail (printf "agent.watchdog.device: %s is not the name of a watchdog. Use one such as /dev/watchdog0" $watchdog.device) }}
{{- end }}
{{- with $watchdog.timeout }}
{{- /* Helm reads a duration only to add it to a date. One that it cannot read, such as 1d, adds nothing. */}}
{{- $start := toDate "2006" "2000" }}
{{- $seconds := ((dateModify . $start).Sub $start).Seconds }}
{{- if or (lt $seconds 4.0) (gt $seconds 300.0) }}
{{- fail (printf "agent.watchdog.timeout: %s is out of range. Use a time from 4s to 5m" .) }}
{{- end }}
{{- end }}
{{- /* If a command on the host reached the limit, the kernel would kill the whole container, and the node would reset. */}}
{{- $_ := unset ($resources.limits | default dict) "memory" }}
{{- end }}
{{- /* Only a privileged pod may open a device. */}}
{{- $runsCommands := or (ne $values.rebootMethod "signal") $values.rebootSentinelCommand $values.allowUnits $values.needrestart $watchdog.device }}
{{- /* An unprivileged agent sees only these. They are folders, because a mounted file does not follow its replacement. */}}
{{- $hostFolders := list }}
{{- if not $runsCommands }}
{{- range append ($values.watchPaths | default list) ($values.rebootSentinel | default "/run/reboot-required") }}
{{- if eq (dir .) "/" }}
{{- fail (printf "agent.watchPaths or agent.rebootSentinel: %s would show the agent the whole host. End a folder with a slash" .) }}
{{- end }}
{{- $hostFolders = append $hostFolders (dir .) | uniq }}
{{- end }}
{{- end }}
{{- range $key := list "rebootCommand" "rebootSentinelCommand" }}
{{- if regexMatch `^[^'"\\]*\s(&&|\|\|?|;|>|<)\s` (get $values $key | default "") }}
{{- fail (printf "agent.%s runs with no shell. Use sh -c '...'" $key) }}
{{- end }}
{{- end }}
{{- $needsOsRelease := not (or $runsCommands $values.rebootSentinel) }}
{{- $needsInhibitors := not (or $runsCommands $values.ignoreInhibitors (has "/run" $hostFolders) (has "/var/run" $hostFolders)) }}
{{- $annotations := deepCopy ($values.podAnnotations | default dict) }}
{{- if not (or $runsCommands (include "rekindle.since130" $)) }}
{{- $_ := set $annotations "container.apparmor.security.beta.kubernetes.io/agent" "unconfined" }}
{{- end }}
---
apiVersion: apps/v1
kind: DaemonSet
{{ include "rekindle.metadata" (dict "root" $ "name" $name "labels" $selector) }}
spec:
  selector:
    matchLabels: {{ toJson $selector }}
  {{- if $isWitness }}
  {{- /* Time for others to learn a new pod's address before the next witness goes. */}}
  minReadySeconds: 15
  {{- end }}
  updateStrategy:
    {{- /* Each agent that restarts is a witness less for others. */}}
    rollingUpdate: { maxUnavailable: {{ if $isWitness }}1{{ else }}25%{{ end }} }
  template:
    metadata:
      labels: {{ merge (dict) $selector ($values.podLabels | default dict) | toJson }}
      {{- with $annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: rekindle-agent
      hostPID: true
      {{- if $watchdog.device }}
      # A stopping agent feeds until the API server has confirmed that it is disarmed. A SIGKILL would reset the node.
      terminationGracePeriodSeconds: 2592000
      {{- end }}
      {{- include "rekindle.placement" (dict "root" $ "values" $values) | nindent 6 }}
      tolerations: {{ $values.tolerations | default list | toJson }}
      containers:
        - name: agent
          {{- include "rekindle.image" (dict "root" $ "own" $values.image) | nindent 10 }}
          args:
            - agent
            - --log-level={{ required "agent.logLevel is empty" $values.logLevel }}
            {{- if $runsCommands }}
            - --host-exec=nsenter
            - --host-root=/proc/1/root
            # As the kubelet sees it, which differs from ours where a node is itself a container.
            - --boot-id-file=/proc/1/root/proc/sys/kernel/random/boot_id
            {{- else }}
            - --host-root=/host
            {{- end }}
            {{- if eq $values.rebootMethod "signal" }}
            - --reboot-method=signal
            - --reboot-signal={{ $values.rebootSignal }}
            {{- end }}
            {{- range $flag, $value := dict "period" $values.period "reboot-sentinel" $values.rebootSentinel "reboot-sentinel-command" $values.rebootSentinelCommand "reboot-command" $values.rebootCommand }}
            {{- with $value }}
            - {{ include "rekindle.flag" (list $flag .) }}
            {{- end }}
            {{- end }}
            {{- if $values.ignoreInhibitors }}
            - --ignore-inhibitors
            {{- end }}
            {{- if $values.needrestart }}
            - --needrestart
            {{- end }}
            {{- range $values.watchPaths }}
            - {{ include "rekindle.flag" (list "watch-path" .) }}
            {{- end }}
            {{- range $values.allowUnits }}
            - {{ include "rekindle.flag" (list "allow-unit" .) }}
            {{- end }}
            {{- with $watchdog.device }}
            # The container's own /dev lacks a device whose driver is loaded later.
            - --watchdog-device=/proc/1/root{{ . }}
            {{- with $watchdog.timeout }}
            - --watchdog-timeout={{ . }}
            {{- end }}
            {{- if $watchdog.inVm }}
            - --watchdog-in-vm
            {{- end }}
            {{- end }}
            {{- if $isWitness }}
            - --witness-bind-address=:9746
            {{- end }}
            {{- range $values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            {{- if $isWitness }}
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            {{- end }}
            {{- include "rekindle.extraEnv" (dict "values" $values "semiSpaceMib" 1) | nindent 12 }}
          ports:
            - { name: metrics, containerPort: 8080 }
            {{- if $isWitness }}
            - { name: witness, containerPort: 9746, protocol: UDP }
            {{- end }}
          readinessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 5 }
          resources: {{ toJson $resources }}
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            {{- if $runsCommands }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL], add: [KILL] }
            seccompProfile: { type: RuntimeDefault }
            {{- if include "rekindle.since130" $ }}
            # The default profile lets no signal leave the container.
            appArmorProfile: { type: Unconfined }
            {{- end }}
            {{- end }}
          volumeMounts:
            - { name: state, mountPath: /var/lib/rekindle }
            {{- range $index, $folder := $hostFolders }}
            - { name: host-{{ $index }}, mountPath: {{ print "/host" $folder | toJson }}, readOnly: true }
            {{- end }}
            {{- if $needsOsRelease }}
            - { name: os-release, mountPath: /host/etc/os-release, readOnly: true }
            {{- end }}
            {{- if $needsInhibitors }}
            - { name: inhibitors, mountPath: /host/run/systemd/inhibit, readOnly: true }
            {{- end }}
            {{- range $values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - { name: state, hostPath: { path: {{ toJson $values.stateDir }}, type: DirectoryOrCreate } }
        {{- range $index, $folder := $hostFolders }}
        - { name: host-{{ $index }}, hostPath: { path: {{ toJson $folder }}, type: Directory } }
        {{- end }}
        {{- if $needsOsRelease }}
        - { name: os-release, hostPath: { path: /etc/os-release, type: File } }
        {{- end }}
        {{- if $needsInhibitors }}
        - { name: inhibitors, hostPath: { path: /run/systemd/inhibit, type: DirectoryOrCreate } }
        {{- end }}
        {{- range $values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
{{- end }}
