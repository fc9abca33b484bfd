capturedAt: 2026-12-25T20:19:29.143Z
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
      annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.227000Z}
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
        - {lastTransitionTime: 2026-12-25T20:19:28Z, message: 'Halted after failures in a row: ${node} (RebootCommandFailed). Find the cause, then run: rekindle resume ${node}', observedGeneration: 1, reason: TooManyFailures, status: 'True', type: Halted}
      due: 0
      failed: 0
      failures:
        - {at: 2026-12-25T20:19:28.658Z, id: 998b6556-bd03-4c57-bb3b-1316458a30df, node: '${node}', reason: RebootCommandFailed}
      haltedAt: 2026-12-25T20:19:28.658Z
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
        - {lastTransitionTime: 2026-12-25T20:19:28Z, message: 'The reboot command failed: the reboot command exited with 1: Failed to reboot system: Access denied', reason: RebootCommandFailed, status: 'True', type: Failed}
      dueSince: 2026-12-25T20:19:11.392Z
      failure: {at: 2026-12-25T20:19:28.658Z, bootId: '${boot}', message: 'The reboot command failed: the reboot command exited with 1: Failed to reboot system: Access denied', reason: RebootCommandFailed}
      history:
        - cordonedAt: 2026-12-25T20:19:19.965Z
          finishedAt: 2026-12-25T20:19:28.658Z
          id: 998b6556-bd03-4c57-bb3b-1316458a30df
          message: 'The reboot command failed: the reboot command exited with 1: Failed to reboot system: Access denied'
          orderedAt: 2026-12-25T20:19:23.398Z
          outcome: Failed
          policy: ${node}
          reason: RebootCommandFailed
          startedAt: 2026-12-25T20:19:12.898Z
          type: Reboot
      phase: Failed
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      waitingFor:
        - {message: 'The reboot command failed: the reboot command exited with 1: Failed to reboot system: Access denied', reason: Failed}
