capturedAt: 2026-12-25T20:19:28.244Z
machine:
  state: running
  events: [crash, power-off, power-on, boot]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: false
outlets: {main: {power: on, switches: [off, on], wired: true, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"e595e921-121f-4449-b091-807123b1b681":"2026-12-25T20:18:50.670Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:19:26Z, lastTransitionTime: 2026-12-25T20:19:26Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:26.011000Z}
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
      history:
        - {finishedAt: 2026-12-25T20:19:23.400Z, id: e595e921-121f-4449-b091-807123b1b681, message: The workloads of the node are released., outcome: Succeeded, reason: RemediationFinishedSuccessfully, startedAt: 2026-12-25T20:18:50.670Z, type: Fence}
      phase: Idle
      returnedAt: 2026-12-25T20:19:26.316Z
      seenReady: true
