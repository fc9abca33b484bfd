capturedAt: 2026-12-25T20:19:15.201Z
machine:
  state: off
  events: [crash, power-off]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: on, switches: [], wired: true, fails: [off, on, status]}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:41.667Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation, volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:18:52Z}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:35Z, lastTransitionTime: 2026-12-25T20:18:35Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.558000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:36Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:36Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:18:35.000Z
      history:
        - finishedAt: 2026-12-25T20:18:54.951Z
          id: ${uid of remediation}
          message: 'Node ${node} may still be running, so its pods stay where they are. fence_script off exited with 1: Connection timed out'
          outcome: Failed
          reason: FenceAgentFailed
          startedAt: 2026-12-25T20:18:41.667Z
          type: Fence
      phase: Fencing
      seenReady: true
  remediation:
    metadata:
      name: ${node}
      namespace: rekindle-system
      annotations: {rekindle.dev/confirmed-off: '${uid of node}'}
      finalizers: [fence-agents-remediation.medik8s.io/far-finalizer]
    spec:
      agent: fence_script
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 1
      retryinterval: 2s
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:13Z, message: The node is being fenced., reason: RemediationStarted, status: 'True', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:13Z, message: A person confirmed that the machine is off., reason: ConfirmedByPerson, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:13Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:19:13Z, message: The machine is meant to stay off., reason: LeftOff, status: 'False', type: PoweredOn}
        - {lastTransitionTime: 2026-12-25T20:19:13Z, message: 'The machine is taken to be off, and is not switched on.', reason: Accepted, status: 'True', type: ConfirmedOff}
      fencing:
        action: reboot
        bootId: ${boot}
        fencedAt: 2026-12-25T20:19:13.918Z
        leaveOff: true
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
        phase: Releasing
        proof: Person
        releaseDeadline: 2026-12-25T20:24:13.918Z
        startedAt: 2026-12-25T20:18:41.667Z
        strategy: ResourceDeletion
        switched: [{path: '', power: Unknown, restore: Never, watchUntil: 2026-12-25T20:19:09.951Z}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:13Z
