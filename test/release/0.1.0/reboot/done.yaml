capturedAt: 2026-12-25T20:19:36.295Z
machine:
  state: running
  events: [reboot-command, power-off, power-on, boot]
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
      salt: 2ce237fc-9c38-4498-9f0c-bea7ad3de253
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279847:12:1798229913579547858:1798229913579547858}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 9c107f9d-4f85-40fb-b3f6-6f64b886ec6f, token: cb49fc5e-b2e0-4f21-85b1-b3452a1a187d}
      reboot: true
      begun: true
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}', rebooting: no}
      annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true', weave.works/kured-most-recent-reboot-needed: 2026-12-25T20:18:52Z}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:33.200000Z}
  policy:
    metadata: {name: '${node}'}
    spec:
      annotateNodes: true
      drain:
        delay: 2s
        gracePeriodSeconds: -1
        onTimeout: Abort
        podSelector: ''
        skipWaitForDeleteTimeout: 0s
        timeout: 30m
        waitForPods: {selectors: ['app=${node}'], timeout: 2s}
      excludeFromLoadBalancers: true
      gates: {afterBoot: [storage], beforeDrain: [backup]}
      lockReleaseDelay: 0s
      lockTtl: 0s
      maxFailures: 2
      maxUnavailable: 1
      nodeSelector: {matchLabels: {pool: '${node}'}}
      paused: false
      postRebootNodeLabels: {rebooting: no}
      preRebootNodeLabels: {rebooting: yes}
      preferNoScheduleTaint: example.com/reboot-due
      priority: 0
      rebootDelay: 2s
      rebootTimeout: 30m
      schedule: {onClose: Abort, timeZone: UTC}
      verify: {stableFor: 2s, timeout: 30m}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:38Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:38Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:38Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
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
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {}
    status:
      agent:
        allowedUnits: [containerd.service]
        bootId: ${boot}
        claim: {orderId: 9c107f9d-4f85-40fb-b3f6-6f64b886ec6f, token: cb49fc5e-b2e0-4f21-85b1-b3452a1a187d}
        due: false
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:34Z, message: Nothing is due, reason: NotDue, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      history:
        - backAt: 2026-12-25T20:19:33.230Z
          cordonedAt: 2026-12-25T20:19:26.643Z
          finishedAt: 2026-12-25T20:19:36.043Z
          id: 3c699ba9-5f3d-4040-b3ed-e5841ab82c18
          message: 'upgraded: linux-image'
          orderedAt: 2026-12-25T20:19:31.588Z
          outcome: Succeeded
          policy: ${node}
          reason: Rebooted
          startedAt: 2026-12-25T20:19:14.862Z
          type: Reboot
      phase: Idle
      policy: ${node}
      returnedAt: 2026-12-25T20:19:36.043Z
      seenReady: true
