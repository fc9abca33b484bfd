capturedAt: 2026-12-25T20:19:28.689Z
machine:
  state: running
  events: []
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
      salt: 653f8d1c-0361-4df6-9dd4-c3c8a5ee1a08
      sentinels: {/reboot-required: {unexplained: true}}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279853:12:1798229913579547858:1798229913579547858}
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
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.226000Z}
  policy:
    metadata: {name: '${node}'}
    spec:
      annotateNodes: false
      drain: {delay: 0s, gracePeriodSeconds: -1, onTimeout: Abort, podSelector: '', skipWaitForDeleteTimeout: 0s, timeout: 10s}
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
        - {lastTransitionTime: 2026-12-25T20:18:41Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:41Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:41Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
      due: 1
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
        changes: [{change: Modified, kind: Other, name: /reboot-required asks for a reboot}]
        changesId: 6aec9ddd054c8418489b98805186bead
        confirmed: 8571ef4b-8b44-432e-8458-1818e59ddc9c
        due: true
        reason: /reboot-required asks for a reboot
      backOff: {attempts: 1, message: 'The drain timed out after 10s: Waiting for pod default/${node} to leave', reason: DrainTimedOut, until: 2026-12-25T20:20:26.894Z}
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:52Z, message: /reboot-required asks for a reboot, reason: Due, status: 'True', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:48Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:18:52.990Z
      history:
        - cordonedAt: 2026-12-25T20:19:04.844Z
          finishedAt: 2026-12-25T20:19:26.894Z
          id: 8571ef4b-8b44-432e-8458-1818e59ddc9c
          message: 'The drain timed out after 10s: Waiting for pod default/${node} to leave'
          outcome: Aborted
          policy: ${node}
          reason: DrainTimedOut
          startedAt: 2026-12-25T20:18:53.879Z
          type: Reboot
      phase: Pending
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      waitingFor:
        - {message: 'The drain timed out after 10s: Waiting for pod default/${node} to leave. The next attempt is at 2026-12-25T20:20:26Z', reason: BackOff}
