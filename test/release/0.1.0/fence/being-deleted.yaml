capturedAt: 2026-12-25T20:19:27.104Z
machine:
  state: running
  events: [crash, power-off, power-on, boot]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: false
outlets: {main: {power: on, switches: [off, on], wired: true, fails: []}}
agentState: {}
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:18:50.670Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations: {rekindle.dev/fencing-taints: 'remediation.medik8s.io/fence-agents-remediation,medik8s.io/fence-agents-remediation,node.kubernetes.io/out-of-service', volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec:
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:19:01Z}
        - {key: medik8s.io/fence-agents-remediation, effect: NoExecute, timeAdded: 2026-12-25T20:19:20Z}
        - {key: node.kubernetes.io/out-of-service, value: nodeshutdown, effect: NoExecute, timeAdded: 2026-12-25T20:19:20Z}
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
        - {finishedAt: 2026-12-25T20:19:23.400Z, id: '${uid of remediation}', message: The workloads of the node are released., outcome: Succeeded, reason: RemediationFinishedSuccessfully, startedAt: 2026-12-25T20:18:50.670Z, type: Fence}
      phase: Idle
      returnedAt: 2026-12-25T20:19:26.316Z
      seenReady: true
  remediation:
    metadata:
      name: ${node}
      namespace: rekindle-system
      finalizers: [fence-agents-remediation.medik8s.io/far-finalizer]
      deletionTimestamp: 2026-12-25T20:19:26Z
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
        - {lastTransitionTime: 2026-12-25T20:19:23Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:18Z, message: The machine was fenced., reason: FenceAgentSucceeded, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:23Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'True', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:18:59Z, message: Nothing holds this remediation back., reason: NotWaiting, status: 'False', type: Waiting}
        - {lastTransitionTime: 2026-12-25T20:19:24Z, message: The machine is on., reason: PoweredOn, status: 'True', type: PoweredOn}
      fencing:
        action: reboot
        bootId: 74dba1bf-b8e6-4b60-aec5-9c6ef9d58414
        fencedAt: 2026-12-25T20:19:18.611Z
        finishedAt: 2026-12-25T20:19:23.400Z
        leaveOff: false
        level: 0
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
                sharedSecretName: ${node}
        method: Power
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Finished
        proof: Status
        startedAt: 2026-12-25T20:18:50.670Z
        strategy: OutOfServiceTaint
        switched: [{path: '', power: On, restore: Done}]
        taints: [remediation.medik8s.io/fence-agents-remediation, medik8s.io/fence-agents-remediation, node.kubernetes.io/out-of-service]
      lastUpdateTime: 2026-12-25T20:19:24Z
