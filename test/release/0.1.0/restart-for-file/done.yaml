capturedAt: 2026-12-25T20:19:25.043Z
machine:
  state: running
  events: []
  restarts: 1
  files: {etc/containerd.toml: "version = 2\n"}
  hasAgent: true
  hasPod: true
outlets: {}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: ${boot}
      salt: e793eb48-4f50-464a-9720-5396a5778e6e
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: Q29t4ocmUBlz3dn7kfqSxuxiJeXCjY+9tpjcFyDkNxQ=, stamp: 2279865:12:1798229932475546899:1798229932475546899}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: ef460c1c-3917-4da0-b957-eae219a0f453, token: 2a2e89d4-f8c6-45d2-9d17-d3ecd73ce1bc, result: Succeeded}
      reboot: false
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.222000Z}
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
      rules:
        - actions: [{type: Restart, unit: containerd.service}]
          files: [/etc/containerd.toml]
          timeout: 2m
      schedule: {onClose: Abort, timeZone: UTC}
      verify: {stableFor: 0s, timeout: 30m}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:37Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:37Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:37Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
      due: 0
      failed: 0
      inProgress: 0
      nextWindow: {open: true}
      nodes: 1
      observedGeneration: 1
      slots: 1
      unavailable: 0
  nodeReboot:
    metadata:
      name: ${node}
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      agent:
        allowedUnits: [containerd.service]
        bootId: ${boot}
        claim: {orderId: ef460c1c-3917-4da0-b957-eae219a0f453, result: Succeeded, token: 2a2e89d4-f8c6-45d2-9d17-d3ecd73ce1bc}
        confirmed: e3dd2f09-b9e7-4b08-94bc-c4d82c6176f2
        due: false
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:50Z, message: Nothing is due, reason: NotDue, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:50Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      history:
        - backAt: 2026-12-25T20:19:20.717Z
          finishedAt: 2026-12-25T20:19:23.618Z
          id: e3dd2f09-b9e7-4b08-94bc-c4d82c6176f2
          message: 'changed: /etc/containerd.toml'
          orderedAt: 2026-12-25T20:19:11.291Z
          outcome: Succeeded
          policy: ${node}
          reason: Applied
          startedAt: 2026-12-25T20:19:07.706Z
          type: Apply
      phase: Idle
      policy: ${node}
      returnedAt: 2026-12-25T20:19:23.618Z
      seenReady: true
