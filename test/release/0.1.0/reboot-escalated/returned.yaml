capturedAt: 2026-12-25T20:19:57.033Z
machine:
  state: running
  events: [reboot-command, power-off, power-on, boot]
  restarts: 0
  files: {etc/containerd.toml: "version = 1\n"}
  hasAgent: true
  hasPod: false
outlets: {main: {power: on, switches: [off, on], wired: true, fails: []}}
agentState:
  baseline.json:
    version: 1
    sha256: ${checksum}
    data:
      bootId: 183fa528-d797-4881-8af0-d66289effee0
      salt: 0e23c6d6-0cb8-4afd-9aac-46a1de20b421
      sentinels: {/reboot-required: {unexplained: true}}
      trees:
        /etc/containerd.toml:
          - - ''
            - {type: file, mode: 384, owner: '${owner}', content: 26sSZl2YrvAhumSVPGGw7YqQjPtWocAeL8tLBStxoqE=, stamp: 2279859:12:1798229913595547857:1798229913595547857}
  order.json:
    version: 1
    sha256: ${checksum}
    data:
      claim: {orderId: 9e81db2c-0679-4a6b-ad9e-1d7be5ee67ea, token: 3b9731d7-c6bb-43b1-866a-8c41d15baf15}
      reboot: true
      begun: true
recentFences: '{"version":1,"nodeUid":"${uid of node}","starts":{"${uid of remediation}":"2026-12-25T20:19:42.510Z"}}'
objects:
  node:
    metadata:
      name: ${node}
      labels: {kubernetes.io/hostname: '${node}', kubernetes.io/os: linux, pool: '${node}'}
      annotations:
        cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'
        karpenter.sh/do-not-disrupt: 'true'
        rekindle.dev/fencing-taints: remediation.medik8s.io/fence-agents-remediation
        rekindle.dev/marks: '{"version":1,"cordon":true,"annotations":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":{"value":"true"},"karpenter.sh/do-not-disrupt":{"value":"true"}}}'
        volumes.kubernetes.io/controller-managed-attach-detach: 'true'
    spec:
      unschedulable: true
      taints:
        - {key: remediation.medik8s.io/fence-agents-remediation, effect: NoSchedule, timeAdded: 2026-12-25T20:19:43Z}
    status:
      conditions:
        - {type: Ready, status: 'True', lastHeartbeatTime: 2026-12-25T20:19:56Z, lastTransitionTime: 2026-12-25T20:19:56Z, reason: KubeletReady}
      nodeInfo: {bootID: '${boot}'}
  nodeLease:
    metadata: {name: '${node}', namespace: kube-node-lease}
    spec: {holderIdentity: '${node}', leaseDurationSeconds: 40, renewTime: 2026-12-25T20:19:56.870000Z}
  medik8sLease:
    metadata:
      name: node-${node}
      namespace: medik8s-leases
      ownerReferences: [{apiVersion: v1, kind: Node, name: '${node}', uid: '${uid of node}'}]
    spec: {holderIdentity: rekindle, leaseDurationSeconds: 20, acquireTime: 2026-12-25T20:19:37.241000Z, renewTime: 2026-12-25T20:19:37.241000Z, leaseTransitions: 0}
  policy:
    metadata: {name: '${node}'}
    spec:
      annotateNodes: false
      drain: {delay: 0s, gracePeriodSeconds: -1, onTimeout: Abort, podSelector: '', skipWaitForDeleteTimeout: 0s, timeout: 30m}
      escalation: {fenceTemplate: {name: '${node}'}}
      excludeFromLoadBalancers: false
      lockReleaseDelay: 0s
      lockTtl: 0s
      maxFailures: 2
      maxUnavailable: 1
      nodeSelector: {matchLabels: {pool: '${node}'}}
      paused: false
      priority: 0
      rebootDelay: 0s
      rebootTimeout: 15s
      schedule: {onClose: Abort, timeZone: UTC}
      verify: {stableFor: 0s, timeout: 30m}
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:46Z, message: '', observedGeneration: 1, reason: Valid, status: 'True', type: Valid}
        - {lastTransitionTime: 2026-12-25T20:18:46Z, message: '', observedGeneration: 1, reason: NotPaused, status: 'False', type: Paused}
        - {lastTransitionTime: 2026-12-25T20:18:46Z, message: '', observedGeneration: 1, reason: Running, status: 'False', type: Halted}
      due: 0
      failed: 0
      failures:
        - {at: 2026-12-25T20:19:42.052Z, id: 232132ba-b623-4b5e-8f70-6bb62736c5dc, node: '${node}', reason: RebootTimedOut}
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
        bootId: 183fa528-d797-4881-8af0-d66289effee0
        changes: [{change: Modified, kind: Other, name: /reboot-required asks for a reboot}]
        changesId: be4e0f1c90e5464463508dfe99c546ee
        claim: {orderId: 9e81db2c-0679-4a6b-ad9e-1d7be5ee67ea, token: 3b9731d7-c6bb-43b1-866a-8c41d15baf15}
        confirmed: 232132ba-b623-4b5e-8f70-6bb62736c5dc
        due: true
        reason: /reboot-required asks for a reboot
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:11Z, message: /reboot-required asks for a reboot, reason: Due, status: 'True', type: RebootRequired}
        - {lastTransitionTime: 2026-12-25T20:19:42Z, message: The node has no new boot after rebootTimeout (15s), reason: RebootTimedOut, status: 'True', type: Failed}
      downSince: 2026-12-25T20:19:26.000Z
      dueSince: 2026-12-25T20:19:11.402Z
      failure: {at: 2026-12-25T20:19:42.052Z, bootId: 183fa528-d797-4881-8af0-d66289effee0, message: The node has no new boot after rebootTimeout (15s), reason: RebootTimedOut}
      history:
        - cordonedAt: 2026-12-25T20:19:20.246Z
          finishedAt: 2026-12-25T20:19:42.052Z
          id: 232132ba-b623-4b5e-8f70-6bb62736c5dc-failed
          message: The node has no new boot after rebootTimeout (15s)
          orderedAt: 2026-12-25T20:19:23.807Z
          outcome: Failed
          policy: ${node}
          reason: RebootTimedOut
          startedAt: 2026-12-25T20:19:12.461Z
          type: Reboot
        - {finishedAt: 2026-12-25T20:19:56.154Z, id: '${uid of remediation}', message: The workloads of the node are released., outcome: Succeeded, reason: RemediationFinishedSuccessfully, startedAt: 2026-12-25T20:19:42.510Z, type: Fence}
      order:
        actions: [{type: Reboot}]
        bootId: 183fa528-d797-4881-8af0-d66289effee0
        expiresAt: 2026-12-25T20:21:23.807Z
        id: 9e81db2c-0679-4a6b-ad9e-1d7be5ee67ea
      phase: Failed
      plannedActions: [{type: Drain}, {type: Reboot}]
      policy: ${node}
      seenReady: true
      waitingFor:
        - {message: The node has no new boot after rebootTimeout (15s). It waits until it recovers or is unlocked, reason: Failed}
      work:
        actions: [{type: Drain}, {type: Reboot}]
        bootId: 183fa528-d797-4881-8af0-d66289effee0
        claimed: true
        cordonedAt: 2026-12-25T20:19:20.246Z
        deadline: 2026-12-25T20:19:42.050Z
        drainDeadline: 2026-12-25T20:49:20.246Z
        escalation: {bootId: 183fa528-d797-4881-8af0-d66289effee0, created: true, name: '${node}-6bb62736c5dc', namespace: rekindle-system}
        id: 232132ba-b623-4b5e-8f70-6bb62736c5dc
        leaseUntil: 2026-12-25T20:19:57.052Z
        orderedAt: 2026-12-25T20:19:23.807Z
        policy: ${node}
        reason: /reboot-required asks for a reboot
        startedAt: 2026-12-25T20:19:12.461Z
        step: Ordered
        stepSince: 2026-12-25T20:19:23.807Z
  template:
    metadata:
      name: ${node}
      namespace: rekindle-system
      annotations: {remediation.medik8s.io/multiple-templates-support: 'true'}
    spec:
      template:
        spec:
          agent: fence_script
          nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
          remediationStrategy: ResourceDeletion
          retrycount: 2
          retryinterval: 2s
          timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:18:42Z, message: Every device answers., observedGeneration: 1, reason: DevicesAnswer, status: 'True', type: DevicesHealthy}
      deviceCheck:
        finishedAt: 2026-12-25T20:18:42.227Z
        inputs: e3b0c44298fc.d7b62cbc177c
        nextAt: 2026-12-25T21:17:18.299Z
        nodes: {'${node}': {result: On}}
        observedGeneration: 1
  remediation:
    metadata:
      name: ${node}-6bb62736c5dc
      namespace: rekindle-system
      annotations: {rekindle.dev/node-uid: '${uid of node}', remediation.medik8s.io/node-name: '${node}'}
      finalizers: [fence-agents-remediation.medik8s.io/far-finalizer]
      ownerReferences:
        - {apiVersion: rekindle.dev/v1alpha1, kind: NodeReboot, name: '${node}', uid: '${uid of nodeReboot}'}
      deletionTimestamp: 2026-12-25T20:19:56Z
    spec:
      agent: fence_script
      nodeparameters: {--plug: {'${node}': '${outlets}/main'}}
      remediationStrategy: ResourceDeletion
      retrycount: 2
      retryinterval: 2s
      timeout: 15s
    status:
      conditions:
        - {lastTransitionTime: 2026-12-25T20:19:56Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'False', type: Processing}
        - {lastTransitionTime: 2026-12-25T20:19:56Z, message: The machine was fenced., reason: FenceAgentSucceeded, status: 'True', type: FenceAgentActionSucceeded}
        - {lastTransitionTime: 2026-12-25T20:19:56Z, message: The workloads of the node are released., reason: RemediationFinishedSuccessfully, status: 'True', type: Succeeded}
        - {lastTransitionTime: 2026-12-25T20:19:56Z, message: The machine is on., reason: PoweredOn, status: 'True', type: PoweredOn}
      fencing:
        action: reboot
        bootId: 183fa528-d797-4881-8af0-d66289effee0
        fencedAt: 2026-12-25T20:19:56.015Z
        finishedAt: 2026-12-25T20:19:56.154Z
        leaveOff: false
        level: 0
        levels:
          - devices:
              - agent: fence_script
                credentials: []
                nodeSpecific: true
                parameters: {plug: '${outlets}/main'}
                path: ''
        method: Power
        nodeName: ${node}
        nodeUid: ${uid of node}
        phase: Finished
        proof: Status
        startedAt: 2026-12-25T20:19:42.510Z
        strategy: ResourceDeletion
        switched: [{path: '', power: On, restore: Done}]
        taints: [remediation.medik8s.io/fence-agents-remediation]
      lastUpdateTime: 2026-12-25T20:19:56Z
