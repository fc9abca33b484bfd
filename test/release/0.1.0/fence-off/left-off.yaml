capturedAt: 2026-12-25T20:19:19.395Z
machine:
  state: off
  events: [crash, power-off]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: false
outlets: {main: {power: off, switches: [off], wired: true, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:47.034Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation, volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:18:59Z}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:38Z, lastTransitionTime: 2026-12-25T20:18:38Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.538000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:35Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:35Z, message: '', reason: NoFailure, status: 'False', type: Failed}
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
      remediationStrategy: ResourceDeletion
      retrycount: 2
      retryinterval: 2s
      sharedparameters: {--action: off}
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:18Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:16Z, message: The machine was fenced., reason: FenceAgentSucceeded, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:18Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'True', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:19:16Z, message: The machine is meant to stay off., reason: LeftOff, status: 'False', type: PoweredOn}
      fencing:
        action: off
        bootId: ${boot}
        fencedAt: 2026-12-25T20:19:16.066Z
        finishedAt: 2026-12-25T20:19:18.370Z
        leaveOff: true
        level: 0
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {action: off, plug: '${outlets}/main'}
                path: ''
        method: Power
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Finished
        proof: Status
        startedAt: 2026-12-25T20:18:47.034Z
        strategy: ResourceDeletion
        switched: [{path: '', power: Off, restore: Never}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:18Z
