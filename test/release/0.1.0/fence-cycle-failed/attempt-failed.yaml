capturedAt: 2026-12-25T20:49:17.280Z
machine:
  state: booting
  events: [crash, power-off, power-on]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: on, switches: [off, on], wired: true, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:49:03.013Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation, volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:49:10Z}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:48:57Z, lastTransitionTime: 2026-12-25T20:48:57Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:48:53.799000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:48:56Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:48:56Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:48:57.000Z
      phase: Fencing
      seenReady: true
  remediation:
    metadata:
      name: ${node}
      namespace: rekindle-system
      finalizers: [fence-agents-remediation.medik8s.io/far-finalizer]
    spec:
      agent: fence_script
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 2
      retryinterval: 2s
      sharedparameters: {--method: cycle}
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:49:07Z, message: The node is being fenced., reason: RemediationStarted, status: 'True', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:49:07Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:49:07Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:49:11Z, message: The machine will be switched on when the fence has ended., reason: Fencing, status: Unknown, type: PoweredOn}
      fencing:
        action: reboot
        bootId: ${boot}
        failures: 1
        lastError: fence_script reboot exited with 3
        leaveOff: false
        level: 0
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {method: cycle, plug: '${outlets}/main'}
                path: ''
        method: Unconfirmed
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: PoweringOff
        retryAt: 2026-12-25T20:49:18.071Z
        startedAt: 2026-12-25T20:49:03.013Z
        strategy: ResourceDeletion
        switched: [{path: '', power: Unknown, restore: Owed, watchUntil: 2026-12-25T20:49:31.071Z}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:49:11Z
