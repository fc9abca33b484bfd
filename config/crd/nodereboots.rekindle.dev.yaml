# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodereboots.rekindle.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rekindle.dev
  names:
    kind: NodeReboot
    listKind: NodeRebootList
    plural: nodereboots
    singular: nodereboot
    shortNames:
      - nrb
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Policy
          type: string
          jsonPath: .status.policy
        - name: Due
          type: date
          jsonPath: .status.dueSince
        - name: Waiting
          type: string
          jsonPath: .status.waitingFor[0].reason
        - name: Hold
          type: boolean
          jsonPath: .spec.hold
        - name: Message
          type: string
          jsonPath: .status.waitingFor[0].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Down
          type: date
          jsonPath: .status.downSince
        - name: Agent
          type: string
          jsonPath: .status.conditions[?(@.type=="AgentRunning")].reason
      schema:
        openAPIV3Schema:
          description: The reboot state of one Node. The controller keeps one for each Node, with its name and owned by it.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              default: {}
              type: object
              properties:
                hold:
                  description: Leave this node alone.
                  type: boolean
                holdReason:
                  description: Why it is held. It is removed with `hold`.
                  type: string
                  maxLength: 1024
                holdUntil:
                  description: When the hold ends. If the node is not Ready then, the hold lasts until it is.
                  type: string
                  format: date-time
                request:
                  description: Asks for a reboot. It never overrides a pause, a hold or the budget.
                  type: object
                  properties:
                    id:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Any text. Each new value asks for one reboot.
                    reason:
                      description: Why. It is shown in the history.
                      type: string
                      maxLength: 1024
                    requester:
                      description: Who asks, for the record. Nothing checks it.
                      type: string
                      maxLength: 253
                    ignoreSchedule:
                      description: Overrides windows and freezes.
                      type: boolean
                    force:
                      description: Overrides blockers, and reboots when the drain times out.
                      type: boolean
                  required:
                    - id
                drill:
                  description: Asks for a drain and a real fence, under the same rules as a reboot.
                  type: object
                  properties:
                    id:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Any text. Each new value asks for one drill.
                    fenceTemplate:
                      type: object
                      properties:
                        namespace:
                          description: "Unset: the controller's namespace."
                          type: string
                          maxLength: 63
                        name:
                          type: string
                          maxLength: 253
                      required:
                        - name
                      description: The FenceAgentsRemediationTemplate whose main device is tried out.
                    requester:
                      description: Who asks, for the record. Nothing checks it.
                      type: string
                      maxLength: 253
                    ignoreSchedule:
                      description: Overrides windows and freezes.
                      type: boolean
                  required:
                    - id
                    - fenceTemplate
                release:
                  description: Any text. Each new value ends a quarantine and forgets the repairs.
                  type: string
                  maxLength: 253
                promoted:
                  description: Written by `rekindle promote`. What was due at that time does not wait for the policies in `after`.
                  type: string
                  maxLength: 63
                unlockedAt:
                  description: Written by `rekindle unlock`. Work that began before this time is given up, and the node's present outage
                    holds no slot.
                  type: string
                  format: date-time
            status:
              type: object
              properties:
                agent:
                  description: Written by the agent. The controller writes all the rest.
                  type: object
                  properties:
                    bootId:
                      type: string
                      maxLength: 128
                      description: The boot that this report is about. The controller ignores a report of any other boot than the Node's.
                    bootedAt:
                      description: When this boot began, by the host's clock.
                      type: string
                      maxLength: 128
                      format: date-time
                    kernel:
                      description: The host's kernel.
                      type: object
                      properties:
                        running:
                          type: string
                          maxLength: 128
                          description: As `uname -r` prints it.
                        next:
                          description: What the next boot is expected to run. Unset if the agent cannot tell.
                          type: string
                          maxLength: 128
                      required:
                        - running
                    notes:
                      description: Remarks that do not make the node due, such as a newer kernel that this boot did not use.
                      maxItems: 8
                      type: array
                      items:
                        type: string
                        maxLength: 1024
                    due:
                      description: Whether the node needs a reboot or a lesser action. Unset while the check fails.
                      type: boolean
                    reason:
                      description: Why the node is due.
                      type: string
                      maxLength: 1024
                    error:
                      description: Why the check failed.
                      type: string
                      maxLength: 1024
                    changesId:
                      description: A digest of what is due. It changes with each further change.
                      type: string
                      maxLength: 128
                    changes:
                      description: The changes that make the node due. If there are too many, one entry of kind `Other` stands for the rest.
                      maxItems: 200
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            type: string
                            enum:
                              - File
                              - Package
                              - Unit
                              - Other
                            description: What has changed. No rule can cover `Other`, so that needs a reboot.
                          name:
                            type: string
                            maxLength: 512
                            description: The path, package or unit; for `Other`, a description.
                          change:
                            type: string
                            enum:
                              - Added
                              - Modified
                              - Removed
                        required:
                          - kind
                          - name
                          - change
                    allowedUnits:
                      description: The agent's `--allow-unit`.
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        maxLength: 255
                    busy:
                      description: The package manager or inhibitor that keeps the host busy. Reported only while the node is due.
                      type: string
                      maxLength: 1024
                    busyError:
                      description: Why the agent cannot tell whether the host is busy.
                      type: string
                      maxLength: 1024
                    unitCheck:
                      description: The outcome of checking `status.unitsToCheck` in this boot.
                      type: object
                      properties:
                        workId:
                          type: string
                          maxLength: 128
                          description: The work that asked for it.
                        error:
                          description: Unset if every unit has stayed up.
                          type: string
                          maxLength: 1024
                      required:
                        - workId
                    confirmed:
                      description: The last `status.work.id` for which the agent made a fresh check.
                      type: string
                      maxLength: 128
                    probe:
                      description: Set by the controller when the agent's pod has gone. An agent that still runs removes it.
                      type: boolean
                    watchdog:
                      description: The agent's part in fencing with a watchdog.
                      type: object
                      properties:
                        bootId:
                          type: string
                          maxLength: 128
                          description: The boot that this part is about.
                        instance:
                          type: string
                          maxLength: 128
                          description: An id of the agent process that wrote it.
                        state:
                          description: Unset if the agent is only a witness.
                          type: string
                          enum:
                            - Arming
                            - Armed
                            - Disarming
                            - Disarmed
                        cause:
                          description: Why the watchdog is not armed.
                          type: object
                          properties:
                            reason:
                              type: string
                              enum:
                                - Starting
                                - Stopping
                                - Work
                                - DeviceUnfit
                                - NoWitnesses
                                - WitnessesSilent
                            message:
                              type: string
                              maxLength: 1024
                          required:
                            - reason
                            - message
                        arming:
                          description: The witnesses and times with which the watchdog is armed. The node can be fenced only while this is set.
                          type: object
                          properties:
                            permitSeconds:
                              type: integer
                              minimum: 1
                              maximum: 3600
                              description: How long a permit to feed the watchdog lasts.
                            timeoutSeconds:
                              type: integer
                              minimum: 1
                              maximum: 3600
                              description: The watchdog's time-out.
                            needed:
                              type: integer
                              minimum: 1
                              maximum: 3
                              description: How many of the witnesses must say yes for a permit.
                            witnesses:
                              maxItems: 3
                              type: array
                              items:
                                type: object
                                properties:
                                  node:
                                    type: string
                                    maxLength: 253
                                  address:
                                    type: string
                                    maxLength: 64
                                    description: The IP address and UDP port at which it answers.
                                  publicKey:
                                    type: string
                                    maxLength: 64
                                    description: The Ed25519 key with which it signs.
                                required:
                                  - node
                                  - address
                                  - publicKey
                              description: The other agents that give permits.
                          required:
                            - permitSeconds
                            - timeoutSeconds
                            - needed
                            - witnesses
                        witness:
                          description: Set while this agent can be a witness of other nodes.
                          type: object
                          properties:
                            address:
                              type: string
                              maxLength: 64
                              description: The IP address and UDP port at which it answers.
                            publicKey:
                              type: string
                              maxLength: 64
                              description: The Ed25519 key with which it signs.
                            refused:
                              description: The boots in `status.watchdog.refuse` that this witness has stored.
                              maxItems: 64
                              type: array
                              items:
                                type: string
                                maxLength: 382
                          required:
                            - address
                            - publicKey
                        witnessError:
                          description: What keeps it from being a witness, or from storing a refusal.
                          type: string
                          maxLength: 1024
                      required:
                        - bootId
                        - instance
                    claim:
                      description: The agent writes this before it carries out an order.
                      type: object
                      properties:
                        orderId:
                          type: string
                          maxLength: 128
                          description: The order that the agent has taken on.
                        token:
                          description: Lets the agent tell its own claim from that of another process.
                          type: string
                          maxLength: 128
                        result:
                          description: Unset while it runs. A reboot never reports success.
                          type: string
                          enum:
                            - Succeeded
                            - Failed
                        message:
                          description: What went wrong.
                          type: string
                          maxLength: 1024
                        deferred:
                          description: "With `Failed`: the host was busy, so nothing was done."
                          type: boolean
                        checksUnits:
                          description: This agent can check the units again after a reboot.
                          type: boolean
                      required:
                        - orderId
                  required:
                    - bootId
                phase:
                  type: string
                  enum:
                    - Idle
                    - Pending
                    - Draining
                    - Applying
                    - Rebooting
                    - Verifying
                    - Fencing
                    - Failed
                    - Quarantined
                    - Maintenance
                policy:
                  description: The policy that this node follows.
                  type: string
                agentOptional:
                  description: "That policy has `requireAgents: false`."
                  type: boolean
                dueSince:
                  description: Since when the node has been due.
                  type: string
                  format: date-time
                deadline:
                  description: Set while the node is due or left on its old kernel, if its policy has a `deadline`.
                  type: object
                  properties:
                    since:
                      type: string
                      format: date-time
                      description: Like `dueSince`, but a repair, drill or maintenance does not count.
                    at:
                      type: string
                      format: date-time
                      description: That time plus the policy's `deadline`.
                    overdue:
                      description: The deadline has passed.
                      type: boolean
                    oldKernel:
                      description: The kernel that a reboot failed to replace. The node still runs it.
                      type: string
                  required:
                    - since
                    - at
                uptime:
                  description: What `maxUptime` counts from.
                  type: object
                  properties:
                    bootId:
                      type: string
                    since:
                      type: string
                      format: date-time
                      description: When this boot began, as far as that is known.
                    source:
                      type: string
                      enum:
                        - Host
                        - NewBoot
                        - FirstSeen
                      description: "`Host`: the agent reported the time. `NewBoot`: the controller saw the boot ID change. `FirstSeen`: the
                        boot is older by an unknown time."
                    exceeded:
                      description: The node has been up for longer than `maxUptime`.
                      type: boolean
                  required:
                    - bootId
                    - since
                    - source
                stage:
                  description: Set while the node is due by itself, if its policy has `after`.
                  type: object
                  properties:
                    dueSince:
                      type: string
                      format: date-time
                      description: When it fell due by itself.
                    bootId:
                      type: string
                      description: The boot in which it did.
                    soakEndsAt:
                      description: When the soak ends. Set only while the node waits for nothing else in its stage.
                      type: string
                      format: date-time
                  required:
                    - dueSince
                    - bootId
                soak:
                  description: Set if the node is a canary. The later stages use it to decide when they may begin.
                  type: object
                  properties:
                    since:
                      type: string
                      format: date-time
                      description: When it became a canary.
                    bootId:
                      description: The boot in which it was last seen in service.
                      type: string
                    readySince:
                      description: The `lastTransitionTime` of its condition `Ready` then.
                      type: string
                    kernels:
                      description: The kernels that it has run with no setback. The last is the one that it runs now.
                      type: array
                      items:
                        type: string
                    dueSince:
                      description: Since when it has been due by itself, or may have been.
                      type: string
                      format: date-time
                    finished:
                      description: When it fell due and when it was done, for the work that may still be soaking.
                      type: array
                      items:
                        type: object
                        properties:
                          dueSince:
                            type: string
                            format: date-time
                          at:
                            type: string
                            format: date-time
                        required:
                          - dueSince
                          - at
                    setback:
                      description: When it last came back from an unplanned outage or boot. Every soak starts again from then.
                      type: object
                      properties:
                        at:
                          type: string
                          format: date-time
                        message:
                          type: string
                      required:
                        - at
                        - message
                    failed:
                      description: How its work failed, until a reboot succeeds.
                      type: string
                  required:
                    - since
                plannedActions:
                  description: What will be done when its turn comes.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        enum:
                          - Drain
                          - DaemonReload
                          - Reload
                          - Restart
                          - Reboot
                          - Fence
                      unit:
                        description: The systemd unit of a `Reload` or `Restart`.
                        type: string
                        maxLength: 255
                      timeout:
                        description: The limit on this action.
                        type: string
                        pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    required:
                      - type
                waitingFor:
                  description: Every reason why the node is not moving on.
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        description: One word, for programs.
                      message:
                        type: string
                        description: The same in words.
                    required:
                      - reason
                      - message
                work:
                  description: The work in hand. While it is there, the node holds a slot.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The agent repeats it in `status.agent.confirmed`.
                    policy:
                      type: string
                      description: The policy that granted the slot. Empty if the node has none.
                    repair:
                      description: A HealthPolicy asked for it.
                      type: boolean
                    maintenance:
                      description: The work is a maintenance. At the step `Ordered`, the requesters get the node.
                      type: boolean
                    handedBackAt:
                      description: When the last MaintenanceRequest was deleted.
                      type: string
                      format: date-time
                    lastRenewal:
                      description: The kubelet's last renewal of its Lease at `handedBackAt`. The node is back only after a newer one.
                      type: string
                    owesChecks:
                      description: This work took over from failed work. So `afterBoot` and `verify` follow, even if its drain is undone.
                      type: boolean
                    quorumMember:
                      description: The node was a control-plane or etcd node when the work began.
                      type: boolean
                    bootId:
                      type: string
                      description: The boot in which the work began.
                    kernelBefore:
                      description: The kernel that the node ran before the work.
                      type: string
                    kernelAfter:
                      description: The kernel that it came back with.
                      type: string
                    kernelExpected:
                      description: The new kernel that the agent expected the node to boot.
                      type: string
                    actions:
                      type: array
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - Drain
                              - DaemonReload
                              - Reload
                              - Restart
                              - Reboot
                              - Fence
                          unit:
                            description: The systemd unit of a `Reload` or `Restart`.
                            type: string
                            maxLength: 255
                          timeout:
                            description: The limit on this action.
                            type: string
                            pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                        required:
                          - type
                      description: The plan being carried out.
                    reason:
                      type: string
                      description: Why the node was due.
                    startedAt:
                      type: string
                      format: date-time
                      description: When the slot was granted.
                    step:
                      type: string
                      enum:
                        - Confirming
                        - BeforeDrain
                        - Delaying
                        - WaitingForPods
                        - Evicting
                        - Settling
                        - Ordered
                        - AfterBoot
                        - Verifying
                        - Releasing
                    stepSince:
                      type: string
                      format: date-time
                      description: When this step began.
                    deadline:
                      description: When this step ends or times out.
                      type: string
                      format: date-time
                    cordonedAt:
                      description: When the drain began.
                      type: string
                      format: date-time
                    evictingSince:
                      description: When the evictions began, plus any pause in them. `drain.timeout` counts from here.
                      type: string
                      format: date-time
                    drainDeadline:
                      description: When the drain times out.
                      type: string
                      format: date-time
                    drainForced:
                      description: The drain timed out, and the work goes on regardless.
                      type: boolean
                    busySince:
                      description: When a busy host first held up the order.
                      type: string
                      format: date-time
                    evictOnce:
                      description: Pods that tolerate the cordon. Each is evicted once, and its replacement may stay.
                      type: array
                      items:
                        type: object
                        properties:
                          uid:
                            type: string
                          name:
                            type: string
                            description: The namespace and the name. If the name is generated, only its prefix.
                        required:
                          - uid
                          - name
                    volumeDeadline:
                      description: When the wait for the volumes of evicted pods ends.
                      type: string
                      format: date-time
                    volumesLeft:
                      description: The volumes that were still in use then.
                      type: string
                    requestId:
                      description: The request that the order answers.
                      type: string
                    orderedAt:
                      description: When the order was given.
                      type: string
                      format: date-time
                    claimed:
                      description: The agent has taken the order, so it can no longer be withdrawn.
                      type: boolean
                    checks:
                      description: A copy of what the policy asks at the end of the work, in case the policy is deleted.
                      type: object
                      properties:
                        gates:
                          description: "Steps that wait for another program. For each gate, rekindle sets the Node annotation
                            `gate.rekindle.dev/NAME: waiting`. That program changes it to `done` or `failed`."
                          type: object
                          properties:
                            beforeDrain:
                              description: The gates to wait for before the cordon.
                              maxItems: 16
                              type: array
                              items:
                                type: string
                                maxLength: 63
                            afterBoot:
                              description: The gates to wait for before the uncordon.
                              maxItems: 16
                              type: array
                              items:
                                type: string
                                maxLength: 63
                            timeout:
                              default: 0s
                              description: "How long each of the two waits may take. A time-out counts as the answer `failed`. `0s`: no limit."
                              type: string
                              pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                            undo:
                              default: false
                              description: Ask the `afterBoot` gates even if the work is undone after `beforeDrain`, so that they can clean up.
                              type: boolean
                        verify:
                          description: What must hold before the slot is freed.
                          default: {}
                          type: object
                          properties:
                            podSelectors:
                              description: Label selectors. Each must match a pod on the node, and all the pods that match must be Ready.
                              maxItems: 32
                              type: array
                              items:
                                type: string
                                maxLength: 4096
                            queries:
                              description: PromQL for the server of `blockers.prometheus`. Each must give a result.
                              maxItems: 32
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 4096
                            stableFor:
                              default: 0s
                              description: How long the node must stay Ready, with all these checks passing.
                              type: string
                              pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                            timeout:
                              default: 30m
                              description: If the checks have not passed after this long, the node has failed.
                              type: string
                              pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                        preRebootNodeLabels:
                          description: Labels to set before the cordon. They stay, unless the work is undone.
                          type: object
                          additionalProperties:
                            type: string
                        postRebootNodeLabels:
                          description: Labels to set with the uncordon after a reboot. They stay.
                          type: object
                          additionalProperties:
                            type: string
                        excludeFromLoadBalancers:
                          default: false
                          description: Take the node out of external load balancers during the work.
                          type: boolean
                        policyUid:
                          description: The policy that these are from.
                          type: string
                        prometheus:
                          description: The server for `verify.queries`.
                          type: object
                          properties:
                            url:
                              description: Base URL of a Prometheus that needs no credentials.
                              type: string
                              maxLength: 2048
                            secretName:
                              description: "In place of `url`: a Secret in the controller's namespace with `url` and any of `token`, `username`,
                                `password`, `tenant`, `ca.crt`."
                              type: string
                              maxLength: 253
                            alertFilterRegexp:
                              description: Alerts whose name matches do not block. It is an RE2 regular expression, and may match any part of the
                                name.
                              type: string
                              maxLength: 4096
                            filterMatchOnly:
                              default: false
                              description: "Turns `alertFilterRegexp` around: only alerts with a matching name block."
                              type: boolean
                            firingOnly:
                              default: false
                              description: Pending alerts do not block.
                              type: boolean
                            queries:
                              description: PromQL queries. A query blocks while it has any result.
                              maxItems: 32
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 4096
                    leaseUntil:
                      description: Until when rekindle holds the medik8s node Lease.
                      type: string
                      format: date-time
                    backAt:
                      description: When the node was Ready again.
                      type: string
                      format: date-time
                    stableSince:
                      description: Since when `verify` has held.
                      type: string
                      format: date-time
                    escalation:
                      description: The FenceAgentsRemediation that is to power-cycle the node.
                      type: object
                      properties:
                        namespace:
                          type: string
                        name:
                          type: string
                        bootId:
                          type: string
                          description: The boot that hung.
                        created:
                          description: The remediation has been created. The controller never creates it a second time.
                          type: boolean
                      required:
                        - namespace
                        - name
                        - bootId
                    drill:
                      description: Set if the work is a drill.
                      type: object
                      properties:
                        fenceTemplate:
                          type: object
                          properties:
                            namespace:
                              description: "Unset: the controller's namespace."
                              type: string
                              maxLength: 63
                            name:
                              type: string
                              maxLength: 253
                          required:
                            - name
                          description: The FenceAgentsRemediationTemplate whose main device is tried out.
                        verdict:
                          description: How the fence ended. Its remediation stays until this is stored.
                          type: object
                          properties:
                            at:
                              type: string
                              format: date-time
                            failure:
                              description: Unset if the fence succeeded.
                              type: string
                            mayReboot:
                              description: The fence failed, but may have switched the node off and on.
                              type: boolean
                            optionsDigest:
                              description: A digest of the options that the fence used.
                              type: string
                          required:
                            - at
                      required:
                        - fenceTemplate
                    result:
                      description: How the work ended, while its marks are being undone.
                      type: object
                      properties:
                        reason:
                          type: string
                          description: One word, for programs.
                        message:
                          type: string
                          description: The same in words.
                        outcome:
                          type: string
                          enum:
                            - Succeeded
                            - Failed
                            - Aborted
                      required:
                        - reason
                        - message
                        - outcome
                    undoing:
                      description: The work was given up. It still waits for its `afterBoot` gates, because `gates.undo` is set.
                      type: boolean
                  required:
                    - id
                    - policy
                    - bootId
                    - actions
                    - reason
                    - startedAt
                    - step
                    - stepSince
                order:
                  description: What the agent is asked to do.
                  type: object
                  properties:
                    id:
                      type: string
                      description: What the agent names in its claim.
                    bootId:
                      type: string
                      description: The boot that it is for.
                    expiresAt:
                      type: string
                      format: date-time
                      description: The agent does not claim it after this.
                    actions:
                      type: array
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - Drain
                              - DaemonReload
                              - Reload
                              - Restart
                              - Reboot
                              - Fence
                          unit:
                            description: The systemd unit of a `Reload` or `Restart`.
                            type: string
                            maxLength: 255
                          timeout:
                            description: The limit on this action.
                            type: string
                            pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                        required:
                          - type
                      description: What the agent is to do, in order.
                    repair:
                      description: A HealthPolicy asked for it, so the agent carries it out even if nothing is due.
                      type: boolean
                    changesId:
                      description: "For actions short of a reboot: the changes that they were planned for."
                      type: string
                  required:
                    - id
                    - bootId
                    - expiresAt
                    - actions
                failure:
                  description: Why the phase is `Failed`.
                  type: object
                  properties:
                    reason:
                      type: string
                      description: One word, for programs.
                    message:
                      type: string
                      description: The same in words.
                    at:
                      type: string
                      format: date-time
                    bootId:
                      type: string
                    kernelExpected:
                      description: The new kernel that the agent expected the node to boot.
                      type: string
                  required:
                    - reason
                    - message
                    - at
                    - bootId
                backOff:
                  description: The last attempt was given up, and the next one waits.
                  type: object
                  properties:
                    reason:
                      type: string
                      description: One word, for programs.
                    message:
                      type: string
                      description: The same in words.
                    attempts:
                      type: integer
                      minimum: 1
                    until:
                      type: string
                      format: date-time
                  required:
                    - reason
                    - message
                    - attempts
                    - until
                handledRequest:
                  description: The last `spec.request.id` for which an order was claimed.
                  type: string
                handledRepair:
                  description: The last `status.health.repair.id` that was begun.
                  type: string
                handledDrill:
                  description: The last `spec.drill.id` that was refused or came to its fence.
                  type: string
                drilledOptions:
                  description: A digest of the options with which the last drill passed.
                  type: string
                health:
                  description: What a HealthPolicy has found, and what it is doing about it.
                  type: object
                  properties:
                    policy:
                      description: The HealthPolicy that this node follows.
                      type: string
                    waitingFor:
                      description: What happens next, or why nothing does.
                      type: object
                      properties:
                        reason:
                          type: string
                          description: One word, for programs.
                        message:
                          type: string
                          description: The same in words.
                      required:
                        - reason
                        - message
                    silence:
                      description: Set while the node does not renew its Lease.
                      type: object
                      properties:
                        since:
                          type: string
                          format: date-time
                          description: About when the node last renewed its Lease.
                        renewTime:
                          description: That renewal, by the node's clock.
                          type: string
                      required:
                        - since
                    illness:
                      description: Set while it has a condition that calls for repairs.
                      type: object
                      properties:
                        type:
                          type: string
                          description: The condition of the Node.
                        status:
                          type: string
                        since:
                          type: string
                          format: date-time
                          description: When the controller first saw it.
                        tried:
                          description: How many of its `repairs` have been tried.
                          type: integer
                          minimum: 0
                        deadline:
                          description: If the condition still holds then, the next repair follows.
                          type: string
                          format: date-time
                        skipped:
                          description: Why the last repair could not be carried out.
                          type: string
                      required:
                        - type
                        - status
                        - since
                    repair:
                      description: The repair that is asked for. It is carried out like `spec.request`.
                      type: object
                      properties:
                        id:
                          type: string
                          description: The request that the work answers.
                        actions:
                          type: array
                          items:
                            type: object
                            properties:
                              type:
                                type: string
                                enum:
                                  - Drain
                                  - DaemonReload
                                  - Reload
                                  - Restart
                                  - Reboot
                                  - Fence
                              unit:
                                description: The systemd unit of a `Reload` or `Restart`.
                                type: string
                                maxLength: 255
                              timeout:
                                description: The limit on this action.
                                type: string
                                pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                            required:
                              - type
                          description: What is to be done, in order.
                        reason:
                          type: string
                          description: Why. It is shown in the history.
                        bootId:
                          type: string
                          description: The boot in which it was asked for.
                        ignoreSchedule:
                          description: Overrides windows and freezes.
                          type: boolean
                      required:
                        - id
                        - actions
                        - reason
                        - bootId
                    fence:
                      description: The FenceAgentsRemediation that the HealthPolicy made. Set until the node is back.
                      type: object
                      properties:
                        id:
                          type: string
                          description: For a `Fence` among the `repairs` of a condition, the id of that repair.
                        namespace:
                          type: string
                        name:
                          type: string
                        bootId:
                          type: string
                          description: The boot that is being fenced.
                        renewTime:
                          description: The last renewal of the node's Lease before the fence.
                          type: string
                        inputs:
                          description: A digest of the template and the versions of its Secrets.
                          type: string
                        leaseUntil:
                          type: string
                          format: date-time
                          description: Until when rekindle holds the medik8s node Lease.
                        created:
                          description: The remediation has been created. The controller never creates it a second time.
                          type: boolean
                        cycled:
                          description: This fence may have switched the machine off, so no second fence follows.
                          type: boolean
                      required:
                        - id
                        - namespace
                        - name
                        - bootId
                        - leaseUntil
                    lastFence:
                      description: The name of the last remediation that is no longer needed.
                      type: string
                    retry:
                      description: The last fence switched nothing, and the next one waits.
                      type: object
                      properties:
                        attempts:
                          type: integer
                          minimum: 1
                        at:
                          type: string
                          format: date-time
                        inputs:
                          description: A digest of the template and its Secrets. If they change, the fence is tried again at once.
                          type: string
                        message:
                          type: string
                          description: Why the last fence failed.
                      required:
                        - attempts
                        - at
                        - message
                    repairs:
                      description: The repairs that count toward `maxRepairs`.
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                          type:
                            type: string
                            enum:
                              - Restart
                              - Reboot
                              - Fence
                          at:
                            type: string
                            format: date-time
                        required:
                          - id
                          - type
                          - at
                    quarantine:
                      description: The node is cordoned, and counts as down, until `rekindle release`.
                      type: object
                      properties:
                        since:
                          type: string
                          format: date-time
                        message:
                          type: string
                          description: Why.
                        fenced:
                          description: The node has had its last fence, and gets no other until `rekindle release`.
                          type: boolean
                      required:
                        - since
                        - message
                    handledRelease:
                      description: The last value seen in `spec.release`.
                      type: string
                    releasedAt:
                      description: When `rekindle release` last took effect. A fence from before then does not prevent a new one.
                      type: string
                      format: date-time
                    dryRuns:
                      description: What `dryRun` has held back in the last seven days.
                      type: array
                      items:
                        type: object
                        properties:
                          at:
                            type: string
                            format: date-time
                          repair:
                            type: string
                            enum:
                              - Restart
                              - Reboot
                              - Fence
                            description: What would have been done.
                          message:
                            type: string
                            description: Why.
                        required:
                          - at
                          - repair
                          - message
                watchdog:
                  description: The controller's part in fencing with a watchdog.
                  type: object
                  properties:
                    witnesses:
                      description: The witnesses that the controller has picked for this node.
                      maxItems: 3
                      type: array
                      items:
                        type: object
                        properties:
                          node:
                            type: string
                            maxLength: 253
                          address:
                            type: string
                            maxLength: 64
                            description: The IP address and UDP port at which it answers.
                          publicKey:
                            type: string
                            maxLength: 64
                            description: The Ed25519 key with which it signs.
                        required:
                          - node
                          - address
                          - publicKey
                    refuse:
                      description: The boots, as `NODE/BOOT-ID`, to which this node must give no more permits.
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        maxLength: 382
                    order:
                      description: "The fence order. It is final: the node feeds its watchdog no more in that boot."
                      type: object
                      properties:
                        id:
                          type: string
                        bootId:
                          type: string
                          description: The boot that is to end.
                        at:
                          type: string
                          format: date-time
                        lastRenewal:
                          description: The node's last renewal of its Lease before the order. After a newer one, its pods are not released.
                          type: string
                        arming:
                          type: object
                          properties:
                            permitSeconds:
                              type: integer
                              minimum: 1
                              maximum: 3600
                              description: How long a permit to feed the watchdog lasts.
                            timeoutSeconds:
                              type: integer
                              minimum: 1
                              maximum: 3600
                              description: The watchdog's time-out.
                            needed:
                              type: integer
                              minimum: 1
                              maximum: 3
                              description: How many of the witnesses must say yes for a permit.
                            witnesses:
                              maxItems: 3
                              type: array
                              items:
                                type: object
                                properties:
                                  node:
                                    type: string
                                    maxLength: 253
                                  address:
                                    type: string
                                    maxLength: 64
                                    description: The IP address and UDP port at which it answers.
                                  publicKey:
                                    type: string
                                    maxLength: 64
                                    description: The Ed25519 key with which it signs.
                                required:
                                  - node
                                  - address
                                  - publicKey
                              description: The other agents that give permits.
                          required:
                            - permitSeconds
                            - timeoutSeconds
                            - needed
                            - witnesses
                          description: The witnesses and times with which the watchdog was armed.
                      required:
                        - id
                        - bootId
                        - at
                        - arming
                maintenance:
                  description: What the open MaintenanceRequests for this node ask for together.
                  type: object
                  properties:
                    id:
                      type: string
                      description: An id for this set of requests.
                    requests:
                      type: array
                      items:
                        type: string
                      description: The names of the oldest ten requests.
                    reason:
                      type: string
                      description: Who asks and why, as the oldest request says.
                    ignoreSchedule:
                      description: At least one request overrides windows and freezes.
                      type: boolean
                    expectedDuration:
                      description: The longest `expectedDuration` of the requests. Unset if one of them has none.
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                  required:
                    - id
                    - requests
                    - reason
                rebootsInARow:
                  description: Reboots since the agent last said that nothing is due.
                  type: integer
                  minimum: 0
                relapses:
                  description: Times in a row that it fell due within 15 minutes of its last work.
                  type: integer
                  minimum: 0
                rebootInstead:
                  description: A boot in which a lesser action failed, so that only a reboot will do.
                  type: string
                unitsToCheck:
                  description: The units of the lesser actions. If the node reboots instead, they must work afterwards.
                  type: array
                  items:
                    type: string
                seenReady:
                  description: The node has been Ready, so it is no longer joining.
                  type: boolean
                seenNetwork:
                  description: The node's network has worked once. From then on, `NetworkUnavailable` counts as an outage.
                  type: boolean
                downSince:
                  description: Since when the node has been down.
                  type: string
                  format: date-time
                lockExpired:
                  description: It has been down for longer than `lockTtl`, and holds no slot.
                  type: boolean
                returnedAt:
                  description: When it was last back from work or an outage. `lockReleaseDelay` counts from here.
                  type: string
                  format: date-time
                records:
                  description: What the controller notes for the node's DisruptionRecords.
                  type: object
                  properties:
                    boot:
                      description: The boot that was seen last.
                      type: object
                      properties:
                        id:
                          type: string
                        kernel:
                          type: string
                        endOrdered:
                          description: A reboot, a fence or a maintenance accounts for the end of this boot.
                          type: object
                          properties:
                            until:
                              description: If the node is still up then, the order has come to nothing.
                              type: string
                              format: date-time
                      required:
                        - id
                    lastBoot:
                      description: The one before it.
                      type: object
                      properties:
                        id:
                          type: string
                        kernel:
                          type: string
                        unrecorded:
                          description: Nobody ordered this boot to end. Its record is written when the node is Ready again.
                          type: object
                          properties:
                            downSince:
                              type: string
                              format: date-time
                            endSeenAt:
                              type: string
                              format: date-time
                          required:
                            - downSince
                            - endSeenAt
                      required:
                        - id
                    draft:
                      description: What the record of the work in hand will say, besides what `work` holds.
                      type: object
                      properties:
                        trigger:
                          type: string
                          enum:
                            - Due
                            - Request
                            - Repair
                            - Drill
                            - Escalation
                            - PowerOn
                            - Unknown
                          description: "`Due`: the node fell due by itself. `Repair`: a HealthPolicy acted."
                        askedBy:
                          description: Every name that is known for whoever asked.
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                              source:
                                type: string
                                enum:
                                  - RebootPolicy
                                  - HealthPolicy
                                  - CommandLine
                                  - Requester
                                  - FieldManager
                                  - Owner
                                description: "Where the name is from. `Requester`: a request's own field. `Owner`: a remediation's owner."
                              verified:
                                type: boolean
                                description: True if the name is that of a policy, which the controller read itself. Nothing checks any other name.
                              confirmed:
                                description: This person did not ask for the fence, but confirmed that the machine is off.
                                type: boolean
                            required:
                              - name
                              - source
                              - verified
                        requests:
                          description: The id of the request, or the names of the MaintenanceRequests.
                          type: array
                          items:
                            type: string
                        overrides:
                          description: The safeguards that were set aside.
                          type: array
                          items:
                            type: string
                            enum:
                              - IgnoreSchedule
                              - Force
                              - ForcedDrain
                              - Promotion
                              - IgnoreStages
                              - ConfirmedOff
                        deadline:
                          description: That policy's `deadline` at the time. It counts from `dueAt`.
                          type: string
                        dueAt:
                          description: When the node fell due, or was asked for.
                          type: string
                          format: date-time
                        failure:
                          description: A failure on the way. It stays here even if the node recovered.
                          type: object
                          properties:
                            reason:
                              type: string
                            message:
                              type: string
                            at:
                              type: string
                              format: date-time
                          required:
                            - reason
                            - message
                            - at
                        fencedAt:
                          description: When the machine was confirmed fenced.
                          type: string
                          format: date-time
                        fence:
                          description: What fenced the node.
                          type: object
                          properties:
                            remediation:
                              type: string
                              description: The FenceAgentsRemediation, with its namespace.
                            uid:
                              description: The UID of that remediation.
                              type: string
                            level:
                              description: 0 is the main device, 1 the first fallback.
                              type: integer
                              minimum: 0
                            devices:
                              description: The devices of the level that was tried last.
                              type: array
                              items:
                                type: object
                                properties:
                                  agent:
                                    type: string
                                  address:
                                    description: The device's address. Unset if it is in a Secret.
                                    type: string
                                  plug:
                                    description: The device's plug. Unset if it is in a Secret.
                                    type: string
                                required:
                                  - agent
                            proof:
                              description: "How the fence was confirmed: `Status`, `ExitCode`, `Watchdog` or `Person`."
                              type: string
                            leftOff:
                              description: The machine was meant to stay off.
                              type: boolean
                          required:
                            - remediation
                        pods:
                          description: The pods that the drain evicted, or the fence released.
                          type: object
                          properties:
                            total:
                              type: integer
                              minimum: 0
                            names:
                              type: array
                              items:
                                type: string
                              description: Up to 30 of them, each with its namespace.
                          required:
                            - total
                            - names
                        bootIdAfter:
                          description: Set only if the node came up in a new boot.
                          type: string
                        partOf:
                          description: The record of the failed work that led to this one. Set for an escalation, and for a reboot after a lesser
                            action.
                          type: string
                        workId:
                          type: string
                        fenceId:
                          description: The fence of a drill or a repair. It is part of this record, and gets none of its own.
                          type: string
                        podsToMove:
                          description: Those that the drain has yet to evict.
                          type: object
                          properties:
                            total:
                              type: integer
                              minimum: 0
                            names:
                              type: array
                              items:
                                type: string
                              description: Up to 30 of them, each with its namespace.
                          required:
                            - total
                            - names
                      required:
                        - trigger
                        - workId
                    unwritten:
                      description: The DisruptionRecords that are yet to be written, oldest first.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                          spec:
                            type: string
                            description: As JSON.
                        required:
                          - name
                          - spec
                conditions:
                  description: "`RebootRequired`, `Failed` and `AgentRunning`."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                        minLength: 1
                        maxLength: 1024
                      message:
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        type: integer
                        minimum: 0
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                history:
                  description: The last ten reboots, lesser actions, fences and maintenances, oldest first.
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        description: One word, for programs.
                      message:
                        type: string
                        description: The same in words.
                      id:
                        type: string
                        description: The id of the work, or the UID of the remediation.
                      type:
                        type: string
                        enum:
                          - Reboot
                          - Apply
                          - Fence
                          - Maintenance
                        description: "`Apply`: actions short of a reboot."
                      outcome:
                        type: string
                        enum:
                          - Succeeded
                          - Failed
                          - Aborted
                      policy:
                        description: The policy that granted the slot.
                        type: string
                      requestId:
                        description: The request that it answered.
                        type: string
                      repair:
                        description: A HealthPolicy asked for it.
                        type: boolean
                      drill:
                        description: It was a drill of the fence device.
                        type: boolean
                      bootId:
                        description: "For a fence: the boot that it ended."
                        type: string
                      kernelBefore:
                        description: The kernel that the node ran before the work.
                        type: string
                      kernelAfter:
                        description: The kernel that it came back with.
                        type: string
                      startedAt:
                        type: string
                        format: date-time
                      cordonedAt:
                        type: string
                        format: date-time
                      orderedAt:
                        type: string
                        format: date-time
                      fencedAt:
                        type: string
                        format: date-time
                      backAt:
                        type: string
                        format: date-time
                      finishedAt:
                        type: string
                        format: date-time
                    required:
                      - reason
                      - message
                      - id
                      - type
                      - outcome
                      - startedAt
                      - finishedAt
