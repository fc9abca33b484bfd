capturedAt: 2026-12-25T20:19:05.995Z
machine:
  state: hung
  events: [crash]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: false
outlets: {main: {power: off, switches: [off], wired: false, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:45.041Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation, volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:18:58Z}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:38Z, lastTransitionTime: 2026-12-25T20:18:38Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.547000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:37Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:37Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:18:38.000Z
      phase: Fencing
      seenReady: true
  remediation:
    metadata:
      name: ${node}
      namespace: rekindle-system
      finalizers: [fence-agents-remediation.medik8s.io/far-finalizer]
    spec:
      agent: fence_fabric
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 2
      retryinterval: 2s
      sharedparameters: {--action: off}
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:04Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:00Z, message: The machine was fenced., reason: FenceAgentSucceeded, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:04Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'True', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:18:59Z, message: 'The node is cut off, not switched off.', reason: NotTracked, status: Unknown, type: PoweredOn}
      fencing:
        action: off
        bootId: ${boot}
        fencedAt: 2026-12-25T20:19:00.153Z
        finishedAt: 2026-12-25T20:19:04.605Z
        leaveOff: false
        level: 0
        levels:
          - devices:
              - agent: fence_fabric
                credentials: []
                nodeSpecific: true
                parameters: {action: off, plug: '${outlets}/main'}
                path: ''
        method: Fabric
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Finished
        proof: Status
        startedAt: 2026-12-25T20:18:45.041Z
        strategy: ResourceDeletion
        switched: [{path: '', power: Off, restore: Never}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:04Z
