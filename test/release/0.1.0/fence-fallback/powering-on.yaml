capturedAt: 2026-12-25T20:19:21.488Z
machine:
  state: off
  events: [crash, power-off]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: false
outlets:
  left: {power: off, switches: [off], wired: true, fails: []}
  right: {power: off, switches: [off], wired: false, fails: []}
  main: {power: on, switches: [], wired: true, fails: [off, on, status]}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:47.383Z"}}'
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.511000Z}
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
      fallbacks:
        - devices:
            - {agent: fence_script, nodeparameters: {--plug: {'${node}': '${outlets}/left'}}}
            - {agent: fence_script, nodeparameters: {--plug: {'${node}': '${outlets}/right'}}}
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 1
      retryinterval: 2s
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:21Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:19Z, message: The machine was fenced., reason: FenceAgentSucceeded, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:21Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'True', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:19:06Z, message: Switching the machine on., reason: PoweringOn, status: 'False', type: PoweredOn}
      fencing:
        action: reboot
        bootId: ${boot}
        fencedAt: 2026-12-25T20:19:19.530Z
        finishedAt: 2026-12-25T20:19:21.016Z
        leaveOff: false
        level: 1
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/left'}
                path: fallbacks[0].devices[0]
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/right'}
                path: fallbacks[0].devices[1]
        method: Power
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: PoweringOn
        proof: Status
        startedAt: 2026-12-25T20:18:47.383Z
        strategy: ResourceDeletion
        switched:
          - {path: '', power: Unknown, restore: Owed, watchUntil: 2026-12-25T20:19:19.620Z}
          - {path: 'fallbacks[0].devices[0]', power: Off, restore: Owed}
          - {path: 'fallbacks[0].devices[1]', power: Off, restore: Owed}
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:21Z
