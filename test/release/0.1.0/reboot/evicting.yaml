capturedAt: 2026-12-25T20:19:28.859Z
machine:
  state: running
  events: []
  restarts: 0
  files: {reboot-required: "*** System restart required ***\n", reboot-required.pkgs: "linux-image\n", etc/containerd.toml: "version = 1\n"}
  hasAgent: true
  hasPod: true
outlets: {}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: ${boot}
      salt: 64fa5d96-1baa-4f1f-b9e5-a2dd56eeb419
      sentinels: {}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279847:12:1798229913579547858:1798229913579547858}
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, node.kubernetes.io/exclude-from-external-load-balancers: 'true', pool: '${node}', rebooting: yes}
      annotations:
        cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
        gate.rekindle.dev/backup: done
        karpenter.sh/do-not-disrupt: 'true'
        rekindle.dev/marks: '{"version":1,"cordon":true,"taint":"example.com/reboot-due","labels":{"node.kubernetes.io/exclude-from-external-load-balancers":{"value":"true"},"rebooting":{"value":"yes"}},"annotations":{"weave.works/reboot-required":{"value":"2026-12-25T20:18:52Z"},"weave.works/kured-reboot-in-progress":{"value":"2026-12-25T20:19:13Z"},"cluster-autoscaler.kubernetes.io/scale-down-disabled":{"value":"true"},"karpenter.sh/do-not-disrupt":{"value":"true"},"gate.rekindle.dev/backup":{"value":"waiting","round":"3c699ba9-5f3d-4040-b3ed-e5841ab82c18/beforeDrain"}}}'
        volumes.kubernetes.io/controller-managed-attach-detach: 'true'
        weave.works/kured-most-recent-reboot-needed: 2026-12-25T20:18:52Z
        weave.works/kured-reboot-in-progress: 2026-12-25T20:19:13Z
        weave.works/reboot-required: 2026-12-25T20:18:52Z
    spec: {unschedulable: true, taints: [{key: example.com/reboot-due, effect: PreferNoSchedule}]}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:18:34Z, lastTransitionTime: 2026-12-25T20:18:34Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:22.152000Z}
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
        changes: [{change: Modified, kind: Package, name: linux-image}]
        changesId: d8d5197d7ebc0756292ac6fab579ead6
        confirmed: 3c699ba9-5f3d-4040-b3ed-e5841ab82c18
        due: true
        reason: 'upgraded: linux-image'
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:52Z, message: 'upgraded: linux-image', reason: Due, status: 'True', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:18:47Z, message: '', reason: NoFailure, status: 'False', type: Failed}
      dueSince: 2026-12-25T20:18:52.161Z
      phase: Draining
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      work:
        actions: [{type: Drain}, {type: Reboot}]
        bootId: ${boot}
        cordonedAt: 2026-12-25T20:19:26.643Z
        drainDeadline: 2026-12-25T20:49:28.644Z
        id: 3c699ba9-5f3d-4040-b3ed-e5841ab82c18
        policy: ${node}
        reason: 'upgraded: linux-image'
        startedAt: 2026-12-25T20:19:14.862Z
        step: Evicting
        stepSince: 2026-12-25T20:19:28.644Z
