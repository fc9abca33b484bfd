capturedAt: 2026-12-25T20:18:48.055Z
machine:
  state: hung
  events: [crash]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: on, switches: [], wired: true, fails: []}}
agentState: {}
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:18:38Z, lastTransitionTime: 2026-12-25T20:18:38Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:34.499000Z}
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
    metadata: {name: '${node}', namespace: rekindle-system}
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
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: The node is being fenced., reason: RemediationStarted, status: Unknown, type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: 'Secret rekindle-system/${node} does not exist. Create it.', reason: SecretUnavailable, status: 'True', type: Waiting}
      fencing:
        bootId: ${boot}
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
                sharedSecretName: ${node}
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Pending
        strategy: OutOfServiceTaint
      lastUpdateTime: 2026-12-25T20:18:47Z
