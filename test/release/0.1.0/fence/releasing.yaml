capturedAt: 2026-12-25T20:19:20.140Z
machine:
  state: off
  events: [crash, power-off]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: off, switches: [off], wired: true, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:50.670Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation, volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:19:01Z}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:38Z, lastTransitionTime: 2026-12-25T20:18:38Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.499000Z}
  secret:
    metadata: {name: '${node}', namespace: rekindle-system}
    data: {--password: bm90LWEtc2VjcmV0}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:34Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:34Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:18:38.000Z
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
      remediationStrategy: OutOfServiceTaint
      retrycount: 2
      retryinterval: 2s
      sharedSecretName: ${node}
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: The node is being fenced., reason: RemediationStarted, status: 'True', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:18Z, message: The machine was fenced., reason: FenceAgentSucceeded, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:18:59Z, message: Nothing holds this remediation back., reason: NotWaiting, status: 'False', type: Waiting}
        - {lastTransitionTime: 2026-12-25T20:19:05Z, message: The machine will be switched on when the fence has ended., reason: Fencing, status: 'False', type: PoweredOn}
      fencing:
        action: reboot
        bootId: ${boot}
        fencedAt: 2026-12-25T20:19:18.611Z
        leaveOff: false
        level: 0
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
                sharedSecretName: ${node}
        method: Power
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Releasing
        proof: Status
        releaseDeadline: 2026-12-25T20:24:18.611Z
        startedAt: 2026-12-25T20:18:50.670Z
        strategy: OutOfServiceTaint
        switched: [{path: '', power: Off, restore: Owed}]
        taints: [remediation.medik8s.io/fence-agents-remediation, medik8s.io/fence-agents-remediation, node.kubernetes.io/out-of-service]
      lastUpdateTime: 2026-12-25T20:19:18Z
