capturedAt: 2026-12-25T20:19:14.466Z
machine:
  state: hung
  events: [crash]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: on, switches: [], wired: true, fails: [off]}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:40.814Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation, volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:18:48Z}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:38Z, lastTransitionTime: 2026-12-25T20:18:38Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.512000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:41Z, message: No report from this boot, reason: NoReport, status: Unknown, type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:41Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:18:38.000Z
      history:
        - finishedAt: 2026-12-25T20:18:56.656Z
          id: ${uid of remediation}
          message: 'Node ${node} may still be running, so its pods stay where they are. fence_script off exited with 1: Connection timed out'
          outcome: Failed
          reason: FenceAgentFailed
          startedAt: 2026-12-25T20:18:40.814Z
          type: Fence
      phase: Fencing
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
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:56Z, message: 'Node ${node} may still be running, so its pods stay where they are. fence_script off exited with 1: Connection timed out', reason: FenceAgentFailed, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:18:56Z, message: 'Node ${node} may still be running, so its pods stay where they are. fence_script off exited with 1: Connection timed out', reason: FenceAgentFailed, status: 'False', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:18:56Z, message: 'Node ${node} may still be running, so its pods stay where they are. fence_script off exited with 1: Connection timed out', reason: FenceAgentFailed, status: 'False', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:18:58Z, message: The machine is on., reason: PoweredOn, status: 'True', type: PoweredOn}
      fencing:
        action: reboot
        bootId: ${boot}
        finishedAt: 2026-12-25T20:18:56.656Z
        lastError: 'fence_script off exited with 1: Connection timed out'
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
        phase: Finished
        startedAt: 2026-12-25T20:18:40.814Z
        strategy: ResourceDeletion
        switched: [{path: '', power: On, restore: Done, watchUntil: 2026-12-25T20:19:11.656Z}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:18:58Z
