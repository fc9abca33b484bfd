capturedAt: 2026-12-25T20:19:28.161Z
machine:
  state: running
  events: [reboot-command]
  restarts: 0
  files: {reboot-required: "*** System restart required ***\n", etc/containerd.toml: "version = 1\n"}
  hasAgent: true
  hasPod: false
outlets: {}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: ${boot}
      salt: 61ae42a4-98e2-4d9d-95fd-13a79b28132f
      sentinels: {/reboot-required: {unexplained: true}}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279856:12:1798229913595547857:1798229913595547857}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 8d7b8661-3f80-4a2a-a011-ce72897fd7e2, token: d8bcdd32-085e-4a28-a96f-b6e2af5c724e, result: Failed, message: 'the reboot command exited with 1: Failed to reboot system: Access denied'}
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.227000Z}
  medik8sLease:
    metadata:
      name: node-${node}
      namespace: medik8s-leases
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {holderIdentity: rekindle, leaseDurationSeconds: 1805, acquireTime: 2026-12-25T20:19:18.399000Z, renewTime: 2026-12-25T20:19:18.399000Z, leaseTransitions: 0}
  policy:
    metadata: {name: '${node}'}
    spec:
      annotateNodes: false
      drain: {delay: 0s, gracePeriodSeconds: -1, onTimeout: Abort, podSelector: '', skipWaitForDeleteTimeout: 0s, timeout: 30m}
      excludeFromLoadBalancers: false
      lockReleaseDelay: 0s
      lockTtl: 0s
      maxFailures: 1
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
        - {lastTransitionTime: 2026-12-25T20:18:42Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:42Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:42Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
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
        changesId: c5a2afefd49aa79908e9b5d2c559fd2a
        claim: {message: 'the reboot command exited with 1: Failed to reboot system: Access denied', orderId: 8d7b8661-3f80-4a2a-a011-ce72897fd7e2, result: Failed, token: d8bcdd32-085e-4a28-a96f-b6e2af5c724e}
        confirmed: 998b6556-bd03-4c57-bb3b-1316458a30df
        due: true
        reason: /reboot-required asks for a reboot
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:11Z, message: /reboot-required asks for a reboot, reason: Due, status: 'True', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:51Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:19:11.392Z
      order:
        actions: [{type: Reboot}]
        bootId: ${boot}
        expiresAt: 2026-12-25T20:21:23.398Z
        id: 8d7b8661-3f80-4a2a-a011-ce72897fd7e2
      phase: Rebooting
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      waitingFor: [{message: Waiting for the node to boot, reason: Boot}]
      work:
        actions: [{type: Drain}, {type: Reboot}]
        bootId: ${boot}
        claimed: true
        cordonedAt: 2026-12-25T20:19:19.965Z
        deadline: 2026-12-25T20:49:25.059Z
        drainDeadline: 2026-12-25T20:49:19.965Z
        id: 998b6556-bd03-4c57-bb3b-1316458a30df
        leaseUntil: 2026-12-25T20:49:23.398Z
        orderedAt: 2026-12-25T20:19:23.398Z
        policy: ${node}
        reason: /reboot-required asks for a reboot
        startedAt: 2026-12-25T20:19:12.898Z
        step: Ordered
        stepSince: 2026-12-25T20:19:23.398Z
