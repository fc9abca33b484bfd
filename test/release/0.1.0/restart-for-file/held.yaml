capturedAt: 2026-12-25T20:19:04.166Z
machine:
  state: running
  events: []
  restarts: 0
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
      salt: 6befbeee-9c10-40ba-a1bb-af75a3f56dd9
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279865:12:1798229913595547857:1798229913595547857}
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:18:58.440000Z}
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
    spec: {hold: true}
    status:
      agent:
        allowedUnits: [containerd.service]
        bootId: ${boot}
        changes: [{change: Modified, kind: File, name: /etc/containerd.toml}]
        changesId: e44c530998a1a4e01820a60cf68fdcb3
        due: true
        reason: 'changed: /etc/containerd.toml'
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:50Z, message: 'changed: /etc/containerd.toml', reason: LesserActionsSuffice, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:50Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:19:03.209Z
      phase: Pending
      plannedActions: [{timeout: 2m, type: Restart, unit: containerd.service}]
      policy: ${node}
      seenReady: true
      waitingFor: [{message: The node is on hold (spec.hold), reason: Held}]
