capturedAt: 2026-12-25T20:19:15.784Z
machine:
  state: running
  events: []
  restarts: 1
  files: {reboot-required: "*** System restart required ***\n", reboot-required.pkgs: "runc\n", etc/containerd.toml: "version = 1\n"}
  hasAgent: true
  hasPod: true
outlets: {}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: ${boot}
      salt: fb313275-def9-4f50-a08d-35f6ea535419
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279862:12:1798229913595547857:1798229913595547857}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 4b449935-1386-414e-b57b-4e2a350ea4fa, token: a4a926bc-a4cd-4af0-a1b8-fc2f86c68461}
      reboot: false
      begun: true
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations:
        cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
        karpenter.sh/do-not-disrupt: 'true'
        rekindle.dev/marks: '{"version":1,"annotations":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":{"value":"true"},"karpenter.sh/do-not-disrupt":{"value":"true"}}}'
        volumes.kubernetes.io/controller-managed-attach-detach: 'true'
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:14.162000Z}
  medik8sLease:
    metadata:
      name: node-${node}
      namespace: medik8s-leases
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {holderIdentity: rekindle, leaseDurationSeconds: 1805, acquireTime: 2026-12-25T20:19:05.774000Z, renewTime: 2026-12-25T20:19:05.774000Z, leaseTransitions: 0}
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
      rules: [{actions: [{type: Restart, unit: containerd.service}], packages: [runc], timeout: 2m}]
      schedule: {onClose: Abort, timeZone: UTC}
      verify: {stableFor: 0s, timeout: 30m}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:44Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:44Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:44Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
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
        changes: [{change: Modified, kind: Package, name: runc}]
        changesId: d13932aadc16034a1fb5797356441ea3
        claim: {orderId: 4b449935-1386-414e-b57b-4e2a350ea4fa, token: a4a926bc-a4cd-4af0-a1b8-fc2f86c68461}
        confirmed: f618aead-68a5-4aed-af18-30e84a325837
        due: true
        reason: 'upgraded: runc'
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:51Z, message: 'upgraded: runc', reason: LesserActionsSuffice, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:51Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:19:04.179Z
      order:
        actions: [{timeout: 2m, type: Restart, unit: containerd.service}]
        bootId: ${boot}
        changesId: d13932aadc16034a1fb5797356441ea3
        expiresAt: 2026-12-25T20:21:10.774Z
        id: 4b449935-1386-414e-b57b-4e2a350ea4fa
      phase: Applying
      plannedActions: [{timeout: 2m, type: Restart, unit: containerd.service}]
      policy: ${node}
      seenReady: true
      work:
        actions: [{timeout: 2m, type: Restart, unit: containerd.service}]
        bootId: ${boot}
        claimed: true
        deadline: 2026-12-25T20:23:14.059Z
        id: f618aead-68a5-4aed-af18-30e84a325837
        leaseUntil: 2026-12-25T20:49:10.774Z
        orderedAt: 2026-12-25T20:19:10.774Z
        policy: ${node}
        reason: 'upgraded: runc'
        startedAt: 2026-12-25T20:19:05.508Z
        step: Ordered
        stepSince: 2026-12-25T20:19:10.774Z
