capturedAt: 2026-12-25T20:19:05.309Z
machine:
  state: off
  events: [crash, power-off]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: off, switches: [off], wired: true, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:45.040Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:37Z, lastTransitionTime: 2026-12-25T20:18:37Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.532000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:35Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:35Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:18:37.000Z
      phase: Fencing
      seenReady: true
  remediation:
    metadata:
      name: ${node}
      namespace: rekindle-system
      finalizers: [fence-agents-remediation.medik8s.io/far-finalizer]
      deletionTimestamp: 2026-12-25T20:19:02Z
    spec:
      agent: fence_script
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 2
      retryinterval: 2s
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:04Z, message: The remediation was deleted., reason: RemediationDeleted, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:04Z, message: The remediation was deleted., reason: RemediationDeleted, status: 'False', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:04Z, message: The remediation was deleted., reason: RemediationDeleted, status: 'False', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:18:58Z, message: Switching the machine on., reason: PoweringOn, status: Unknown, type: PoweredOn}
      fencing:
        action: reboot
        bootId: ${boot}
        finishedAt: 2026-12-25T20:19:04.552Z
        leaveOff: false
        level: 0
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
        method: Power
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: PoweringOn
        powerOnDeadline: 2026-12-25T20:19:36.552Z
        startedAt: 2026-12-25T20:18:45.040Z
        strategy: ResourceDeletion
        switched: [{path: '', power: Unknown, restore: Owed, watchUntil: 2026-12-25T20:19:19.552Z}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:04Z
