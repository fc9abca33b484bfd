capturedAt: 2026-12-25T20:19:35.954Z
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
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, node.kubernetes.io/exclude-from-external-load-balancers: 'true', pool: '${node}', rebooting: no}
      annotations:
        cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
        gate.rekindle.dev/backup: done
        gate.rekindle.dev/storage: done
        karpenter.sh/do-not-disrupt: 'true'
        rekindle.dev/marks: '{"version":1,"taint":"example.com/reboot-due","labels":{"node.kubernetes.io/exclude-from-external-load-balancers":{"value":"true"}},"annotations":{"weave.works/reboot-required":{"value":"2026-12-25T20:18:52Z"},"weave.works/kured-reboot-in-progress":{"value":"2026-12-25T20:19:13Z"},"cluster-autoscaler.kubernetes.io/scale-down-disabled":{"value":"true"},"karpenter.sh/do-not-disrupt":{"value":"true"},"gate.rekindle.dev/backup":{"value":"waiting","round":"3c699ba9-5f3d-4040-b3ed-e5841ab82c18/beforeDrain"},"gate.rekindle.dev/storage":{"value":"waiting","round":"3c699ba9-5f3d-4040-b3ed-e5841ab82c18/afterBoot"}}}'
        volumes.kubernetes.io/controller-managed-attach-detach: 'true'
        weave.works/kured-most-recent-reboot-needed: 2026-12-25T20:18:52Z
        weave.works/kured-reboot-in-progress: 2026-12-25T20:19:13Z
        weave.works/reboot-required: 2026-12-25T20:18:52Z
    spec: {taints: [{key: example.com/reboot-due, effect: PreferNoSchedule}]}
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
      finalizers: [rekindle.dev/work]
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
      dueSince: 2026-12-25T20:18:52.161Z
      phase: Verifying
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      work:
        actions: [{type: Drain}, {type: Reboot}]
        backAt: 2026-12-25T20:19:33.230Z
        bootId: 59ac36a3-a07d-40c4-aee0-03511356c0bd
        claimed: true
        cordonedAt: 2026-12-25T20:19:26.643Z
        drainDeadline: 2026-12-25T20:49:28.644Z
        id: 3c699ba9-5f3d-4040-b3ed-e5841ab82c18
        orderedAt: 2026-12-25T20:19:31.588Z
        policy: ${node}
        reason: 'upgraded: linux-image'
        result: {message: 'upgraded: linux-image', outcome: Succeeded, reason: Rebooted}
        stableSince: 2026-12-25T20:19:33.846Z
        startedAt: 2026-12-25T20:19:14.862Z
        step: Releasing
        stepSince: 2026-12-25T20:19:35.847Z
