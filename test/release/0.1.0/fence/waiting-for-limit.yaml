capturedAt: 2026-12-25T20:19:29.224Z
machine:
  state: hung
  events: [crash, power-off, power-on, boot, crash]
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
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:19:28Z, lastTransitionTime: 2026-12-25T20:19:28Z, reason: NodeStatusUnknown}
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
      downSince: 2026-12-25T20:19:28.000Z
      history:
        - {finishedAt: 2026-12-25T20:19:23.400Z, id: e595e921-121f-4449-b091-807123b1b681, message: The workloads of the node are released., outcome: Succeeded, reason: RemediationFinishedSuccessfully, startedAt: 2026-12-25T20:18:50.670Z, type: Fence}
      phase: Idle
      returnedAt: 2026-12-25T20:19:26.316Z
      seenReady: true
  remediation:
    metadata: {name: '${node}', namespace: rekindle-system}
    spec:
      agent: fence_script
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 2
      retryinterval: 2s
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:28Z, message: The node is being fenced., reason: RemediationStarted, status: 'True', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:28Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:28Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:19:28Z, message: 'The node has reached --max-fences-per-node (1 in 1h), so someone should look at it. The next fence may start at 2026-12-25T21:18:50Z.', reason: NodeFenceLimit, status: 'True', type: Waiting}
      fencing:
        bootId: ${boot}
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Pending
        strategy: ResourceDeletion
      lastUpdateTime: 2026-12-25T20:19:28Z
