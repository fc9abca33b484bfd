# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rebootpolicies.rekindle.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rekindle.dev
  names:
    kind: RebootPolicy
    listKind: RebootPolicyList
    plural: rebootpolicies
    singular: rebootpolicy
    shortNames:
      - rbp
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Nodes
          type: integer
          jsonPath: .status.nodes
        - name: Due
          type: integer
          jsonPath: .status.due
        - name: Unavailable
          type: integer
          jsonPath: .status.unavailable
        - name: Slots
          type: integer
          jsonPath: .status.slots
        - name: Valid
          type: string
          jsonPath: .status.conditions[?(@.type=="Valid")].status
        - name: Paused
          type: string
          jsonPath: .status.conditions[?(@.type=="Paused")].status
        - name: Halted
          type: string
          jsonPath: .status.conditions[?(@.type=="Halted")].status
        - name: Next window
          type: string
          jsonPath: .status.nextWindow.start
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Selection
          type: string
          jsonPath: .status.conditions[?(@.type=="SelectsNodes")].reason
      schema:
        openAPIV3Schema:
          description: Which nodes may be rebooted, when, and how many at once. With no policy nothing is rebooted.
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
                nodeSelector:
                  description: "The nodes of this policy. Unset: every node. If several policies select a node, `priority` decides."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that must all be there.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Requirements that must all hold.
                      maxItems: 100
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: A label key.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            description: For `In` and `NotIn`.
                            type: array
                            items:
                              type: string
                        required:
                          - key
                          - operator
                priority:
                  default: 0
                  description: If several policies select a node, the highest priority wins. On a tie, the name that sorts first wins.
                  type: integer
                paused:
                  default: false
                  description: If true, the policy starts nothing, and undoes its drains. The annotation `rekindle.dev/paused` does the
                    same.
                  type: boolean
                maxUnavailable:
                  default: 1
                  description: How many of this policy's nodes may be unavailable at once. Each holds one slot. A percentage is rounded
                    down, but to at least 1.
                  x-kubernetes-int-or-string: true
                  minimum: 1
                  pattern: ^([1-9][0-9]?|100)%$
                maxNotReady:
                  description: Start nothing while more nodes than this are down, counted over the whole cluster.
                  x-kubernetes-int-or-string: true
                  minimum: 0
                  pattern: ^([1-9]?[0-9]|100)%$
                requireAgents:
                  default: true
                  description: Report a node that has no agent. Set it to false if the policy is only a budget for maintenance.
                  type: boolean
                countCordoned:
                  default: false
                  description: A node that somebody else has cordoned, or holds a medik8s Lease on, takes a slot.
                  type: boolean
                topologyKey:
                  description: A Node label, such as one for zones. rekindle then works in only one zone at a time. The nodes of other
                    policies count too.
                  type: string
                  maxLength: 317
                schedule:
                  description: When work may be done.
                  default: {}
                  type: object
                  properties:
                    timeZone:
                      default: UTC
                      description: The time zone of the windows and freezes, such as `Europe/Berlin`.
                      type: string
                    windows:
                      description: "When work may start. Unset: at any time."
                      minItems: 1
                      maxItems: 100
                      type: array
                      items:
                        type: object
                        properties:
                          days:
                            description: "The days on which the window starts. Unset: all."
                            minItems: 1
                            maxItems: 32
                            type: array
                            items:
                              type: string
                          weeks:
                            description: "Which of those days in the month: 1 to 5, or -1 for the last."
                            minItems: 1
                            maxItems: 32
                            type: array
                            items:
                              type: integer
                          start:
                            default: "00:00"
                            description: When the window opens, in `timeZone`.
                            type: string
                          end:
                            default: "24:00"
                            description: When the window closes. If that is not after `start`, it closes on the next day.
                            type: string
                    freezes:
                      description: Ranges of days on which nothing starts.
                      maxItems: 500
                      type: array
                      items:
                        type: object
                        properties:
                          from:
                            type: string
                            description: "The first day: a date such as `2026-12-20`, or `12-20` for each year."
                          until:
                            type: string
                            description: The last day, in the same form. A yearly freeze may reach into the next year.
                          reason:
                            description: Shown to whoever asks why a node waits.
                            type: string
                            maxLength: 256
                        required:
                          - from
                          - until
                    onClose:
                      default: Abort
                      description: What a drain does when its window closes.
                      type: string
                      enum:
                        - Abort
                        - Finish
                after:
                  description: Policies whose nodes go first, as canaries. A node that is due waits until they have had the patch and run
                    well for `soak`. Requested reboots do not wait.
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      policy:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: A RebootPolicy. Its nodes are the canaries.
                      soak:
                        default: 24h
                        description: How long the canaries must stay Ready after their work.
                        type: string
                        pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    required:
                      - policy
                maxUptime:
                  description: A node is due for a reboot once its host has been up this long, such as `30d`. At least 1h.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                deadline:
                  description: A node that has been due this long is overdue, and an alert fires. The node still waits for its turn.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                blockers:
                  description: What keeps work on a node from starting. A blocker that cannot be evaluated blocks too.
                  type: object
                  properties:
                    podSelectors:
                      description: A node with a matching pod waits.
                      maxItems: 32
                      type: array
                      items:
                        type: string
                        maxLength: 4096
                    prometheus:
                      description: Alerts and queries that keep all nodes waiting.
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
                annotateNodes:
                  default: false
                  description: Set kured's annotations on due nodes.
                  type: boolean
                preferNoScheduleTaint:
                  description: Key of a PreferNoSchedule taint for due nodes.
                  type: string
                  maxLength: 317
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
                drain:
                  description: How pods leave the node.
                  default: {}
                  type: object
                  properties:
                    delay:
                      default: 0s
                      description: The pause between setting the labels and the cordon.
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    timeout:
                      default: 30m
                      description: "How long evicting the pods may take. `0s`: no limit."
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    onTimeout:
                      default: Abort
                      description: What follows if the drain times out. `Abort` undoes it. `Reboot` goes on, even against
                        PodDisruptionBudgets.
                      type: string
                      enum:
                        - Abort
                        - Reboot
                    gracePeriodSeconds:
                      default: -1
                      description: "The grace period of each evicted pod. -1: the pod's own."
                      type: integer
                      minimum: -1
                    podSelector:
                      default: ""
                      description: "Only matching pods are evicted. Empty: all."
                      type: string
                      maxLength: 4096
                    skipWaitForDeleteTimeout:
                      default: 0s
                      description: Do not wait for a pod that is this long past its deletion time.
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    volumeTimeout:
                      default: 2m
                      description: "How long the volumes of evicted pods get to be unmounted. `0s`: until `timeout`."
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    surge:
                      default: false
                      description: If a Deployment's budget allows no disruption, scale it up by one until its pod has left the node.
                      type: boolean
                    waitForPods:
                      description: Lets long jobs finish on the cordoned node. This wait goes on when a window closes.
                      type: object
                      properties:
                        selectors:
                          description: Label selectors for the pods that may finish before the drain.
                          maxItems: 32
                          type: array
                          items:
                            type: string
                            maxLength: 4096
                        timeout:
                          default: 0s
                          description: "How long to wait for these pods. Then they are evicted like any other. `0s`: no limit."
                          type: string
                          pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                rebootDelay:
                  default: 0s
                  description: The pause between the drain and the reboot.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                rebootTimeout:
                  default: 30m
                  description: How long a node has to boot again and become Ready. After that it has failed.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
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
                escalation:
                  description: If a node has failed and is not Ready, power-cycle it once.
                  type: object
                  properties:
                    fenceTemplate:
                      type: object
                      properties:
                        namespace:
                          description: "Unset: the controller's namespace."
                          type: string
                          minLength: 1
                          maxLength: 63
                        name:
                          type: string
                          minLength: 1
                          maxLength: 253
                      required:
                        - name
                      description: A FenceAgentsRemediationTemplate.
                  required:
                    - fenceTemplate
                lockTtl:
                  default: 0s
                  description: "A node that has been down this long stops holding a slot. `0s`: no limit."
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                lockReleaseDelay:
                  default: 0s
                  description: A node keeps its slot this long after it is back.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                maxFailures:
                  default: 2
                  description: "This many failures in a row halt the policy. 0: it never halts."
                  type: integer
                  minimum: 0
                  maximum: 100
                rules:
                  description: Changes that need less than a reboot. Any other change means drain and reboot.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      files:
                        description: Absolute paths. `*` stays within a folder, and `**` crosses folders.
                        minItems: 1
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 512
                      packages:
                        description: Names in the sentinel's package list, with wildcards.
                        minItems: 1
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 512
                      units:
                        description: systemd units whose files or drop-ins change, or that needrestart finds stale. With wildcards.
                        minItems: 1
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 512
                      changes:
                        description: "The kinds of change that the rule covers. Unset: all three. A package always counts as `Modified`."
                        minItems: 1
                        maxItems: 3
                        type: array
                        items:
                          type: string
                          enum:
                            - Added
                            - Modified
                            - Removed
                      actions:
                        minItems: 1
                        maxItems: 10
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - None
                                - Drain
                                - DaemonReload
                                - Reload
                                - Restart
                                - Reboot
                            unit:
                              description: The systemd unit of a `Reload` or `Restart`. The agent's `--allow-unit` must name it too.
                              type: string
                              maxLength: 255
                              pattern: ^[a-zA-Z0-9:_\\][a-zA-Z0-9:_.\\@-]*$
                          required:
                            - type
                          x-kubernetes-validations:
                            - rule: (self.type == 'Reload' || self.type == 'Restart') == has(self.unit)
                              message: Reload and Restart need a unit, and no other action takes one
                        x-kubernetes-validations:
                          - rule: size(self) <= 1 || self.all(a, a.type != 'None' && a.type != 'Reboot')
                            message: None and Reboot must each be the only action of their rule
                        description: What makes such a change take effect.
                      timeout:
                        default: 2m
                        description: How long each action may take. If one takes longer, the node is drained and rebooted.
                        type: string
                        pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                    required:
                      - actions
                    x-kubernetes-validations:
                      - rule: has(self.files) || has(self.packages) || has(self.units)
                        message: a rule needs files, packages or units
                notifications:
                  description: Who is told of drains, reboots, failures and fences.
                  maxItems: 16
                  type: array
                  items:
                    type: object
                    properties:
                      secretName:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: A Secret in the controller's namespace that holds the URL.
                      key:
                        default: url
                        description: The key of the URL in that Secret.
                        type: string
                        minLength: 1
                        maxLength: 253
                      events:
                        description: "Send only these. Unset: all."
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: string
                          enum:
                            - drain
                            - reboot
                            - back
                            - applied
                            - aborted
                            - failure
                            - halt
                            - fence
                            - leftOff
                            - quarantine
                            - storm
                            - dryRun
                            - maintenance
                            - overdue
                            - returned
                            - deadline
                      messages:
                        description: Plain text in place of the standard messages. `%s` is the node's name.
                        type: object
                        properties:
                          drain:
                            description: The drain has begun.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          reboot:
                            description: The agent has taken the order to reboot.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          back:
                            description: The node has rebooted and is in service again.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          applied:
                            description: Actions short of a reboot have succeeded.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          aborted:
                            description: Work was stopped and undone after its drain had begun.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          failure:
                            description: A reboot or a fence has failed.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          halt:
                            description: The policy has halted. Here `%s` is its name.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          fence:
                            description: The node has been fenced.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          leftOff:
                            description: A fenced machine could not be switched on again.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          quarantine:
                            description: A HealthPolicy has quarantined the node.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          storm:
                            description: Too many nodes of a HealthPolicy are unhealthy. Here `%s` is its name.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          dryRun:
                            description: A HealthPolicy would have repaired the node.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          maintenance:
                            description: The node has been drained for a MaintenanceRequest.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          overdue:
                            description: A MaintenanceRequest has passed its `expectedDuration`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          returned:
                            description: The node is in service again after a maintenance.
                            type: string
                            minLength: 1
                            maxLength: 4096
                          deadline:
                            description: The node has been due for longer than its policy's `deadline`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                    required:
                      - secretName
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                  minimum: 0
                nodes:
                  description: Nodes that follow this policy.
                  type: integer
                  minimum: 0
                due:
                  description: How many of its nodes are due and not being worked on.
                  type: integer
                  minimum: 0
                inProgress:
                  description: How many of its nodes are being worked on.
                  type: integer
                  minimum: 0
                failed:
                  description: How many of its nodes are in phase `Failed`.
                  type: integer
                  minimum: 0
                overdue:
                  description: How many of its nodes have passed `deadline`. Unset if the policy has none.
                  type: integer
                  minimum: 0
                overdueNodes:
                  description: The first twenty of them.
                  type: array
                  items:
                    type: string
                slots:
                  description: "`maxUnavailable` as a number."
                  type: integer
                  minimum: 0
                unavailable:
                  description: Nodes that hold a slot.
                  type: integer
                  minimum: 0
                slotHolders:
                  description: The first twenty of them.
                  type: array
                  items:
                    type: object
                    properties:
                      node:
                        type: string
                      reason:
                        type: string
                    required:
                      - node
                      - reason
                nextWindow:
                  description: The window that is open now, or else the next one.
                  type: object
                  properties:
                    open:
                      type: boolean
                      description: Whether the window is open now.
                    start:
                      description: Unset while it is open.
                      type: string
                      format: date-time
                    end:
                      description: Unset if no end is in sight.
                      type: string
                      format: date-time
                  required:
                    - open
                failures:
                  description: The failures since the last success.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      node:
                        type: string
                      reason:
                        type: string
                      at:
                        type: string
                        format: date-time
                      maintenance:
                        type: boolean
                    required:
                      - id
                      - node
                      - reason
                      - at
                haltedAt:
                  description: Set when `maxFailures` is reached, until `rekindle resume`.
                  type: string
                  format: date-time
                setback:
                  description: "Set if the policy's nodes are canaries: the last one that was down or had failed."
                  type: object
                  properties:
                    node:
                      type: string
                    at:
                      description: When that ended. Unset while it lasts.
                      type: string
                      format: date-time
                  required:
                    - node
                handledResume:
                  description: The last value seen in the annotation `rekindle.dev/resume`.
                  type: string
                conditions:
                  description: "`Valid`, `Paused`, `Halted` and `SelectsNodes`."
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
