capturedAt: 2026-12-25T20:19:11.086Z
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
      salt: 30efc2c0-2ccf-4ab4-b530-4d93b7c8d5e0
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279868:12:1798229913595547857:1798229913595547857}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 787f3cba-c0f0-46e9-b5d8-75818c9c78cb, token: 18d1a012-c8d8-40ab-9955-2b6dff219a4f, result: Failed, message: 'systemctl restart containerd.service exited with 1: Job for containerd.service failed'}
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:06.279000Z}
  medik8sLease:
    metadata:
      name: node-${node}
      namespace: medik8s-leases
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {holderIdentity: rekindle, leaseDurationSeconds: 1805, acquireTime: 2026-12-25T20:18:59.197000Z, renewTime: 2026-12-25T20:18:59.197000Z, leaseTransitions: 0}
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
        changesId: 01e438c78a77d4cf1b0abf941e43efcd
        claim: {message: 'systemctl restart containerd.service exited with 1: Job for containerd.service failed', orderId: 787f3cba-c0f0-46e9-b5d8-75818c9c78cb, result: Failed, token: 18d1a012-c8d8-40ab-9955-2b6dff219a4f}
        confirmed: a5984948-2aa4-4fce-87b9-015c6c8ee762
        due: true
        reason: 'upgraded: runc'
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:10Z, message: An action short of a reboot failed, reason: Due, status: 'True', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:48Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:18:53.050Z
      phase: Draining
      plannedActions: [{timeout: 2m, type: Restart, unit: containerd.service}]
      policy: ${node}
      rebootInstead: ${boot}
      seenReady: true
      work:
        actions: [{type: Drain}, {type: Reboot}]
        bootId: ${boot}
        cordonedAt: 2026-12-25T20:19:10.940Z
        drainDeadline: 2026-12-25T20:49:10.940Z
        id: a5984948-2aa4-4fce-87b9-015c6c8ee762
        leaseUntil: 2026-12-25T20:49:04.196Z
        policy: ${node}
        reason: 'An action short of a reboot failed: systemctl restart containerd.service exited with 1: Job for containerd.service failed'
        startedAt: 2026-12-25T20:18:53.826Z
        step: Evicting
        stepSince: 2026-12-25T20:19:10.940Z
