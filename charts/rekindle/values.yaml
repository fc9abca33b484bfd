image:
  # A released chart names its own images: a full one, and a slim one for the agent. If you set the repository, the
  # tag or the digest, all pods run that one image instead. The chart in a checkout needs the repository.
  repository: rekindle
  # Empty: the chart's appVersion.
  tag: ''
  # Wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

crds:
  # They are updated by `helm upgrade`, and kept by `helm uninstall`.
  install: true

# Namespaces besides the release's in which the controller may read Secrets. Fencing reads them in the namespace of
# the remediation or template. Each must exist.
secretNamespaces: []

controller:
  replicas: 2
  # Write status only: touch no Node, pod or machine.
  dryRun: false
  # With the agent off, keeps the right to drain a node. Drills need it, and so does the repair of an ill node.
  allowDrain: false
  # Grants what a policy's `drain.surge` needs: the right to read and scale every Deployment.
  allowSurge: false
  # NAMESPACE/NAME of a kured whose lock is respected. Empty: kube-system/kured.
  kuredDaemonSet: ''
  # Fence agent options that are refused by default, because they run programs, write files or fake success.
  allowFenceOptions: []
  # Brakes: the most nodes that are fenced at once, and the most fences of one node in a period. 0: no limit.
  maxConcurrentFences: 0
  maxFencesPerNode: 0
  # Empty: 1h.
  maxFencesPerNodePeriod: ''
  # The most fence agents that run at once. 0: what the cores and memory allow.
  maxFenceProcesses: 0
  # How long a DisruptionRecord is kept. Empty: 90d. 0s: no limit.
  recordRetention: ''
  # The most DisruptionRecords that are kept. 0: no limit.
  maxRecords: 20000
  # The Node label across whose values a watchdog's witnesses are spread. Empty: topology.kubernetes.io/zone.
  witnessTopologyKey: ''
  # For a cloud's workload identity, which its fence agent may need.
  serviceAccountAnnotations: {}
  logLevel: info
  priorityClassName: system-cluster-critical
  nodeSelector: {}
  affinity: {}
  # Besides these, the controller always tolerates a cordon.
  tolerations:
    - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
    # Kubernetes would wait five minutes before it replaces a replica on a dead node.
    - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
    - { key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
  # There is no CPU limit, because a throttled leader loses its Lease. Fence agents run within the memory limit.
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 1Gi }
  podLabels: {}
  podAnnotations: {}
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

agent:
  # False installs fencing alone, with no privileged pod. The controller then cannot drain: see allowDrain.
  enabled: true
  # Overrides parts of `image`, as for the slim target.
  image: {}
  # The pause between checks. Empty: 10s, or 5m if a check runs a command.
  period: ''
  # A file on the host that asks for a reboot, or a command that does so by exiting with 0. With neither, the agent
  # recognises the operating system. Where that takes a command, as on the RHEL family, `signal` needs one of the two.
  rebootSentinel: ''
  rebootSentinelCommand: ''
  # `command` runs on the host, and needs a privileged pod. `signal` goes to the host's PID 1, and needs none unless
  # rebootSentinelCommand, allowUnits or needrestart is set.
  rebootMethod: command
  # Empty: systemctl reboot.
  rebootCommand: ''
  # SIGRTMIN+5, on which systemd reboots.
  rebootSignal: 39
  # Files and folders on the host whose changes are due, and the units that a policy's rules may reload or restart.
  # An agent that is not privileged mounts a path that ends in a slash, and the parent folder of any other.
  watchPaths: []
  allowUnits: []
  # True also asks needrestart, which must be on the host. Stale services, an old kernel and old microcode are then due.
  needrestart: false
  # True acts even while a package manager runs or an inhibitor blocks shutdown.
  ignoreInhibitors: false
  # Fencing with no BMC. Read docs/watchdog.md first: a node resets if it loses its network, or if its agent is killed.
  # A pool's `watchdog` replaces all of this, so `watchdog: { witness: true }` makes a pool of witnesses only.
  watchdog:
    # On the host, such as /dev/watchdog0. Its name must hold `watchdog`. It needs a privileged pod. Empty: none is armed.
    device: ''
    # From 4s to 5m. Empty: the one that the device has.
    timeout: ''
    # Arms virtual machines too. They must then never be paused.
    inVm: false
    # Makes an agent with no device a witness, on UDP port 9746 of its pod. One with a device always is.
    witness: false
  # On the host.
  stateDir: /var/lib/rekindle
  logLevel: info
  priorityClassName: system-node-critical
  nodeSelector: {}
  affinity: {}
  tolerations:
    - { operator: Exists }
  # Commands on the host, such as needs-restarting, run within the memory limit. An agent with a watchdog.device gets
  # no memory limit, whatever is set here, because reaching it would reset the node.
  resources:
    requests: { cpu: 5m, memory: 48Mi }
    limits: { memory: 512Mi }
  podLabels: {}
  podAnnotations: {}
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  # With pools, there is one DaemonSet for each and no other. A pool's keys replace the ones above. No node may be in
  # two pools.
  #   pools:
  #     ubuntu: { nodeSelector: { os: ubuntu } }
  #     flatcar: { nodeSelector: { os: flatcar }, rebootMethod: signal }
  pools: {}

webhook:
  enabled: true
  # Without cert-manager, the controller makes and renews the certificate itself.
  certManager:
    enabled: false
    # Empty: a self-signed Issuer of our own.
    issuerRef: {}

# Lets Fedora CoreOS nodes reboot for their updates within the budget. It also keeps the right to drain a node.
fleetLock:
  enabled: false
  # A node that was told yes and is not back after this is reported. Empty: 30m.
  rebootTimeout: ''
  # Also takes a call from within its Node's podCIDRs, for networks on which a host reaches pods from there.
  acceptPodCIDRs: false
  service:
    # Or NodePort or LoadBalancer, which get `externalTrafficPolicy: Local` so that the caller's address survives.
    type: ClusterIP
    # Hosts have no cluster DNS, so they are given an address. Choose a free one, and it outlives a reinstall.
    clusterIP: ''
    # 0: any.
    nodePort: 0
    annotations: {}

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: ''
  labels: {}
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: '1'

networkPolicy:
  enabled: false
  # Who may read the metrics, as NetworkPolicy peers. Empty: every pod.
  metricsFrom: []
  # Who may call FleetLock: the ipBlocks of the nodes and of their tunnels. Empty: anybody.
  fleetLockFrom: []
  # Egress rules. They must allow the API server, DNS and the fence devices. Empty: no limit.
  controllerEgress: []

openshift:
  # Lets the agent's pods use the SecurityContextConstraints `privileged`. Without it OpenShift starts none of them.
  enabled: false

cleanup:
  # Before `helm uninstall` removes anything, a Job runs `rekindle cleanup`. Turn it off for `helm template` and other
  # tools that know no hooks: they would run the Job at the install, which stops the controller.
  enabled: true
