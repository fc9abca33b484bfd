capturedAt: 2026-12-25T20:19:06.426Z
machine:
  state: hung
  events: [crash]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets:
  left: {power: on, switches: [], wired: true, fails: []}
  right: {power: on, switches: [], wired: false, fails: []}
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
        - {lastTransitionTime: 2026-12-25T20:18:58Z, message: The node is being fenced., reason: RemediationStarted, status: 'True', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:18:58Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:18:58Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:19:03Z, message: The machine will be switched on when the fence has ended., reason: Fencing, status: Unknown, type: PoweredOn}
      fencing:
        action: reboot
        attempt: {deadline: 2026-12-25T20:19:20.439Z, repeatable: true}
        bootId: ${boot}
        lastError: 'fence_script off exited with 1: Connection timed out'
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
        phase: PoweringOff
        startedAt: 2026-12-25T20:18:47.383Z
        strategy: ResourceDeletion
        switched:
          - {path: '', power: Unknown, restore: Owed, watchUntil: 2026-12-25T20:19:19.620Z}
          - {path: 'fallbacks[0].devices[0]', power: Unknown, restore: Owed}
          - {path: 'fallbacks[0].devices[1]', power: Unknown, restore: Owed}
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:03Z
