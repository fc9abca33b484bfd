capturedAt: 2026-12-25T20:19:24.324Z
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
      salt: 1d97ad1a-b86f-4c53-856c-1fef076fda59
      sentinels:
        /reboot-required:
          applied:
            stamp: {identity: '${identity of reboot-required}', version: '${version of reboot-required}', modifiedAt: 1798229932439}
            list:
              identity: ${identity of reboot-required.pkgs}
              version: ${version of reboot-required.pkgs}
              modifiedAt: 1798229932435
              packages: [runc]
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279862:12:1798229913595547857:1798229913595547857}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 4b449935-1386-414e-b57b-4e2a350ea4fa, token: a4a926bc-a4cd-4af0-a1b8-fc2f86c68461, result: Succeeded}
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.217000Z}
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
        claim: {orderId: 4b449935-1386-414e-b57b-4e2a350ea4fa, result: Succeeded, token: a4a926bc-a4cd-4af0-a1b8-fc2f86c68461}
        confirmed: f618aead-68a5-4aed-af18-30e84a325837
        due: false
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:51Z, message: Nothing is due, reason: NotDue, status: 'False', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:51Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      history:
        - backAt: 2026-12-25T20:19:20.551Z
          finishedAt: 2026-12-25T20:19:22.383Z
          id: f618aead-68a5-4aed-af18-30e84a325837
          message: 'upgraded: runc'
          orderedAt: 2026-12-25T20:19:10.774Z
          outcome: Succeeded
          policy: ${node}
          reason: Applied
          startedAt: 2026-12-25T20:19:05.508Z
          type: Apply
      phase: Idle
      policy: ${node}
      returnedAt: 2026-12-25T20:19:22.383Z
      seenReady: true
