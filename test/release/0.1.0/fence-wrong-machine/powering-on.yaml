capturedAt: 2026-12-25T20:18:58.091Z
machine:
  state: running
  events: []
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets: {main: {power: off, switches: [off], wired: false, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:43.363Z"}}'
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
        - {type: Ready, status: 'False', lastHeartbeatTime: 2026-12-25T20:18:38Z, lastTransitionTime: 2026-12-25T20:18:38Z, reason: KubeletNotReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:54.865000Z}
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
      timeout: 15s
    status:
      conditions:
        - lastTransitionTime: 2026-12-25T20:18:57Z
          message: Node ${node} renewed its Lease after its device reported the machine off, so the options name another machine. Nothing was released, and that machine is being switched on again. Correct the options.
          reason: NodeStillRunning
          status: 'False'
          type: Processing
        - lastTransitionTime: 2026-12-25T20:18:57Z
          message: Node ${node} renewed its Lease after its device reported the machine off, so the options name another machine. Nothing was released, and that machine is being switched on again. Correct the options.
          reason: NodeStillRunning
          status: 'False'
          type: FenceAgentActionSucceeded
        - lastTransitionTime: 2026-12-25T20:18:57Z
          message: Node ${node} renewed its Lease after its device reported the machine off, so the options name another machine. Nothing was released, and that machine is being switched on again. Correct the options.
          reason: NodeStillRunning
          status: 'False'
          type: Succeeded
        - {lastTransitionTime: 2026-12-25T20:18:55Z, message: Switching the machine on., reason: PoweringOn, status: 'False', type: PoweredOn}
      fencing:
        action: reboot
        bootId: ${boot}
        finishedAt: 2026-12-25T20:18:57.059Z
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
        proof: Status
        startedAt: 2026-12-25T20:18:43.363Z
        strategy: ResourceDeletion
        switched: [{path: '', power: Off, restore: Owed, wrongMachine: true}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:18:57Z
