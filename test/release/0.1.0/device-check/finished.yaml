capturedAt: 2026-12-25T20:18:49.167Z
machine:
  state: running
  events: []
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: false
  hasPod: true
outlets:
  spare: {power: on, switches: [], wired: true, fails: [off, on, status]}
  main: {power: on, switches: [], wired: true, fails: []}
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
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:42.119000Z}
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
  template:
    metadata:
      name: ${node}
      namespace: rekindle-system
      annotations: {remediation.medik8s.io/multiple-templates-support: 'true'}
    spec:
      statusValidationSample: 100%
      template:
        spec:
          agent: fence_script
          fallbacks: [{devices: [{agent: fence_script, nodeparameters: {--plug: {'${node}': '${outlets}/spare'}}}]}]
          nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
          remediationStrategy: ResourceDeletion
          retrycount: 2
          retryinterval: 2s
          timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: Every machine of the sample is on., observedGeneration: 1, reason: ValidationSucceeded, status: 'True', type: FenceAgentStatusValidationSucceeded}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: 'Fencing would not work through ${node} fallbacks[0].devices[0] (Unreachable).', observedGeneration: 1, reason: DevicesFailing, status: 'False', type: DevicesHealthy}
      deviceCheck:
        finishedAt: 2026-12-25T20:18:47.147Z
        inputs: e3b0c44298fc.d7b62cbc177c
        nextAt: 2026-12-25T21:18:02.715Z
        nodes:
          ${node}:
            fallbacks:
              fallbacks[0].devices[0]: {message: 'fence_script status exited with 1: Connection timed out', result: Unreachable}
            result: On
        observedGeneration: 1
