capturedAt: 2026-12-25T20:19:20.706Z
machine:
  state: running
  events: [reboot-command, boot]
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
      salt: 40c03f2c-5bbf-4d0e-940c-a7bf71c8e744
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
      annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:13.812000Z}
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
    spec: {request: {id: firmware-1, reason: New firmware}}
    status:
      agent:
        allowedUnits: [containerd.service]
        bootId: ${boot}
        claim: {orderId: d8373ca1-dfb7-4180-b128-3081e2dc1983, token: 370abeb6-e22b-4067-942f-21e346388a1a}
        due: false
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:18Z, message: Nothing is due, reason: NotDue, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      handledRequest: firmware-1
      history:
        - backAt: 2026-12-25T20:19:14.355Z
          cordonedAt: 2026-12-25T20:19:02.871Z
          finishedAt: 2026-12-25T20:19:18.129Z
          id: 427604d7-d5a5-4093-bfa4-8f1be98630ff
          message: 'Requested: New firmware'
          orderedAt: 2026-12-25T20:19:08.724Z
          outcome: Succeeded
          policy: ${node}
          reason: Rebooted
          requestId: firmware-1
          startedAt: 2026-12-25T20:18:53.183Z
          type: Reboot
      phase: Idle
      policy: ${node}
      returnedAt: 2026-12-25T20:19:18.129Z
      seenReady: true
