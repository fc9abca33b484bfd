capturedAt: 2026-12-25T20:19:12.423Z
machine:
  state: booting
  events: [reboot-command]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: true
  hasPod: false
outlets: {}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: ${boot}
      salt: 008bc854-eae5-4621-88dc-76c7120cdc69
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279850:12:1798229913579547858:1798229913579547858}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: d8373ca1-dfb7-4180-b128-3081e2dc1983, token: 370abeb6-e22b-4067-942f-21e346388a1a}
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
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:06.258000Z}
  medik8sLease:
    metadata:
      name: node-${node}
      namespace: medik8s-leases
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {holderIdentity: rekindle, leaseDurationSeconds: 1805, acquireTime: 2026-12-25T20:19:03.724000Z, renewTime: 2026-12-25T20:19:03.724000Z, leaseTransitions: 0}
  policy:
    metadata: {name: '${node}'}
    spec:
      annotateNodes: false
      drain: {delay: 0s, gracePeriodSeconds: -1, onTimeout: Abort, podSelector: '', skipWaitForDeleteTimeout: 0s, timeout: 30m}
      excludeFromLoadBalancers: false
      lockReleaseDelay: 0s
      lockTtl: 0s
      maxFailures: 2
      maxUnavailable: 1
      nodeSelector: {matchLabels: {pool: '${node}'}}
      paused: false
      priority: 0
      rebootDelay: 0s
      rebootTimeout: 30m
      schedule: {onClose: Abort, timeZone: UTC}
      verify: {stableFor: 0s, timeout: 30m}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:40Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:40Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:40Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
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
    spec: {request: {id: firmware-1, reason: New firmware}}
    status:
      agent:
        allowedUnits: [containerd.service]
        bootId: ${boot}
        claim: {orderId: d8373ca1-dfb7-4180-b128-3081e2dc1983, token: 370abeb6-e22b-4067-942f-21e346388a1a}
        confirmed: 427604d7-d5a5-4093-bfa4-8f1be98630ff
        due: false
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:11Z, message: Nothing is due, reason: NotDue, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:18:52.484Z
      handledRequest: firmware-1
      order:
        actions: [{type: Reboot}]
        bootId: ${boot}
        expiresAt: 2026-12-25T20:21:08.724Z
        id: d8373ca1-dfb7-4180-b128-3081e2dc1983
      phase: Rebooting
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      work:
        actions: [{type: Drain}, {type: Reboot}]
        bootId: ${boot}
        claimed: true
        cordonedAt: 2026-12-25T20:19:02.871Z
        deadline: 2026-12-25T20:49:11.624Z
        drainDeadline: 2026-12-25T20:49:02.871Z
        id: 427604d7-d5a5-4093-bfa4-8f1be98630ff
        leaseUntil: 2026-12-25T20:49:08.724Z
        orderedAt: 2026-12-25T20:19:08.724Z
        policy: ${node}
        reason: 'Requested: New firmware'
        requestId: firmware-1
        startedAt: 2026-12-25T20:18:53.183Z
        step: Ordered
        stepSince: 2026-12-25T20:19:08.724Z
