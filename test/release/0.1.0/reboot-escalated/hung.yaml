capturedAt: 2026-12-25T20:19:27.295Z
machine:
  state: hung
  events: [reboot-command]
  restarts: 0
  files: {reboot-required: "*** System restart required ***\n", etc/containerd.toml: "version = 1\n"}
  hasAgent: true
  hasPod: false
outlets: {main: {power: on, switches: [], wired: true, fails: []}}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: ${boot}
      salt: 0e23c6d6-0cb8-4afd-9aac-46a1de20b421
      sentinels: {/reboot-required: {unexplained: true}}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279859:12:1798229913595547857:1798229913595547857}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 9e81db2c-0679-4a6b-ad9e-1d7be5ee67ea, token: 3b9731d7-c6bb-43b1-866a-8c41d15baf15}
      reboot: true
      begun: true
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations:
        cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
        karpenter.sh/do-not-disrupt: 'true'
        rekindle.dev/marks: '{"version":1,"cordon":true,"annotations":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":{"value":"true"},"karpenter.sh/do-not-disrupt":{"value":"true"}}}'
        volumes.kubernetes.io/controller-managed-attach-detach: 'true'
    spec: {unschedulable: true}
    status:
      conditions:
        - {type: Ready, status: Unknown, lastHeartbeatTime: 2026-12-25T20:19:26Z, lastTransitionTime: 2026-12-25T20:19:26Z, reason: NodeStatusUnknown}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.227000Z}
  medik8sLease:
    metadata:
      name: node-${node}
      namespace: medik8s-leases
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {holderIdentity: rekindle, leaseDurationSeconds: 20, acquireTime: 2026-12-25T20:19:18.807000Z, renewTime: 2026-12-25T20:19:18.807000Z, leaseTransitions: 0}
  policy:
    metadata: {name: '${node}'}
    spec:
      annotateNodes: false
      drain: {delay: 0s, gracePeriodSeconds: -1, onTimeout: Abort, podSelector: '', skipWaitForDeleteTimeout: 0s, timeout: 30m}
      escalation: {fenceTemplate: {name: '${node}'}}
      excludeFromLoadBalancers: false
      lockReleaseDelay: 0s
      lockTtl: 0s
      maxFailures: 2
      maxUnavailable: 1
      nodeSelector: {matchLabels: {pool: '${node}'}}
      paused: false
      priority: 0
      rebootDelay: 0s
      rebootTimeout: 15s
      schedule: {onClose: Abort, timeZone: UTC}
      verify: {stableFor: 0s, timeout: 30m}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:46Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:46Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:46Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
      due: 0
      failed: 0
      inProgress: 1
      nextWindow: {open: true}
      nodes: 1
      observedGeneration: 1
      slotHolders: [{node: '${node}', reason: InProgress}]
      slots: 1
      unavailable: 1
  nodeReboot:
    metadata:
      name: ${node}
      finalizers: [rekindle.dev/work]
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      agent:
        allowedUnits: [containerd.service]
        bootId: ${boot}
        changes: [{change: Modified, kind: Other, name: /reboot-required asks for a reboot}]
        changesId: be4e0f1c90e5464463508dfe99c546ee
        claim: {orderId: 9e81db2c-0679-4a6b-ad9e-1d7be5ee67ea, token: 3b9731d7-c6bb-43b1-866a-8c41d15baf15}
        confirmed: 232132ba-b623-4b5e-8f70-6bb62736c5dc
        due: true
        reason: /reboot-required asks for a reboot
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:11Z, message: /reboot-required asks for a reboot, reason: Due, status: 'True', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:51Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      downSince: 2026-12-25T20:19:26.000Z
      dueSince: 2026-12-25T20:19:11.402Z
      order:
        actions: [{type: Reboot}]
        bootId: ${boot}
        expiresAt: 2026-12-25T20:21:23.807Z
        id: 9e81db2c-0679-4a6b-ad9e-1d7be5ee67ea
      phase: Rebooting
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      work:
        actions: [{type: Drain}, {type: Reboot}]
        bootId: ${boot}
        claimed: true
        cordonedAt: 2026-12-25T20:19:20.246Z
        deadline: 2026-12-25T20:19:42.050Z
        drainDeadline: 2026-12-25T20:49:20.246Z
        id: 232132ba-b623-4b5e-8f70-6bb62736c5dc
        leaseUntil: 2026-12-25T20:19:38.807Z
        orderedAt: 2026-12-25T20:19:23.807Z
        policy: ${node}
        reason: /reboot-required asks for a reboot
        startedAt: 2026-12-25T20:19:12.461Z
        step: Ordered
        stepSince: 2026-12-25T20:19:23.807Z
  template:
    metadata:
      name: ${node}
      namespace: rekindle-system
      annotations: {remediation.medik8s.io/multiple-templates-support: 'true'}
    spec:
      template:
        spec:
          agent: fence_script
          nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
          remediationStrategy: ResourceDeletion
          retrycount: 2
          retryinterval: 2s
          timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:42Z, message: Every device answers., observedGeneration: 1, reason: DevicesAnswer, status: 'True', type: DevicesHealthy}
      deviceCheck:
        finishedAt: 2026-12-25T20:18:42.227Z
        inputs: e3b0c44298fc.d7b62cbc177c
        nextAt: 2026-12-25T21:17:18.299Z
        nodes: {'${node}': {result: On}}
        observedGeneration: 1
