# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rebootpolicies.rekindle.dev
  annotations:
    helm.sh/resource-policy: keep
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: healthpolicies.rekindle.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rekindle.dev
  names:
    kind: HealthPolicy
    listKind: HealthPolicyList
    plural: healthpolicies
    singular: healthpolicy
    shortNames:
      - hp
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
        - name: Unhealthy
          type: integer
          jsonPath: .status.unhealthy
        - name: Quarantined
          type: integer
          jsonPath: .status.quarantined
        - name: Uncovered
          type: integer
          jsonPath: .status.uncovered
        - name: Valid
          type: string
          jsonPath: .status.conditions[?(@.type=="Valid")].status
        - name: Paused
          type: string
          jsonPath: .status.conditions[?(@.type=="Paused")].status
        - name: Storm
          type: string
          jsonPath: .status.conditions[?(@.type=="Storm")].status
        - name: Dry run
          type: boolean
          jsonPath: .spec.dryRun
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Which nodes are watched for silence and illness, and how they are repaired.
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
                  description: If true, the policy starts no repair and no fence. The annotation `rekindle.dev/paused` does the same.
                  type: boolean
                dryRun:
                  default: false
                  description: Only reports what would be done, in the status, events and metrics.
                  type: boolean
                fenceTemplates:
                  description: FenceAgentsRemediationTemplates. A node is fenced with the first one that covers it.
                  maxItems: 64
                  type: array
                  items:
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
                silence:
                  description: "Fence a node that is silent, which means that its kubelet no longer renews its Lease. Unset: rekindle does
                    not act on silence."
                  type: object
                  properties:
                    after:
                      default: 60s
                      description: How long the node must be silent before it is fenced. At least 15s.
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                conditions:
                  description: Node conditions that call for repairs.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        minLength: 1
                        maxLength: 316
                        description: A condition of the Node, such as `KernelDeadlock`.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: The status that means that the node is ill.
                      for:
                        default: 5m
                        description: How long it must have that status before the first repair.
                        type: string
                        pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                      staleAfter:
                        default: 15m
                        description: rekindle ignores the condition if its `lastHeartbeatTime` is older than this. `0s` turns that check off.
                        type: string
                        pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                      ignoreSchedule:
                        default: false
                        description: Repair at any time, whatever the windows and freezes of the node's RebootPolicy.
                        type: boolean
                      repairs:
                        minItems: 1
                        maxItems: 8
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - Restart
                                - Reboot
                                - Fence
                              description: "`Reboot` and `Fence` drain the node first, if its kubelet still answers."
                            unit:
                              description: The systemd unit of a `Restart`. It must be in the agent's `--allow-unit`.
                              type: string
                              maxLength: 255
                            timeout:
                              default: 5m
                              description: How long to wait after this repair. If the condition still holds then, the next repair follows.
                              type: string
                              pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                          required:
                            - type
                        description: The repairs to try, in order. If the last one does not help, the node is quarantined.
                    required:
                      - type
                      - status
                      - repairs
                maxUnhealthy:
                  default: 20%
                  description: If more nodes than this are silent or ill, that is a storm, and repairs stop. A percentage is of this
                    policy's nodes, rounded up.
                  x-kubernetes-int-or-string: true
                  minimum: 1
                  pattern: ^([1-9][0-9]?|100)%$
                topologyKey:
                  description: A Node label, such as one for racks. `maxUnhealthy` then also holds for each rack, and a storm in one rack
                    stops only its repairs.
                  type: string
                  maxLength: 317
                coolDown:
                  default: 5m
                  description: How long a storm must be over before repairs resume.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                maxRepairs:
                  description: A node that needs more repairs than this is quarantined.
                  default: {}
                  type: object
                  properties:
                    count:
                      default: 3
                      description: Each restart, reboot and fence counts as one.
                      type: integer
                      minimum: 1
                      maximum: 50
                    period:
                      default: 24h
                      description: Only the repairs of this last period count.
                      type: string
                      pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                notifications:
                  description: Who is told of repairs, fences, quarantines and storms.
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
                unhealthy:
                  description: How many of its nodes are silent or ill.
                  type: integer
                  minimum: 0
                unhealthyNodes:
                  description: The first twenty of them.
                  type: array
                  items:
                    type: string
                maxUnhealthy:
                  description: "`maxUnhealthy` as a number."
                  type: integer
                  minimum: 0
                quarantined:
                  description: How many of its nodes are quarantined, and wait for `rekindle release`.
                  type: integer
                  minimum: 0
                uncovered:
                  description: How many of its nodes no template can fence.
                  type: integer
                  minimum: 0
                uncoveredNodes:
                  description: The first twenty of them.
                  type: array
                  items:
                    type: string
                storms:
                  description: The present storms. One stays here until all its repairs have resumed.
                  type: array
                  items:
                    type: object
                    properties:
                      domain:
                        description: "The value of the `topologyKey` label. Unset: the whole policy. Empty: the nodes that lack the label."
                        type: string
                      since:
                        type: string
                        format: date-time
                      endedAt:
                        description: When the storm ended. `coolDown` counts from then.
                        type: string
                        format: date-time
                    required:
                      - since
                dryRuns:
                  description: "What `dryRun` has held back in the last seven days: the newest fifty, oldest first."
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
                      node:
                        type: string
                    required:
                      - at
                      - repair
                      - message
                      - node
                conditions:
                  description: "`Valid`, `Paused`, `Storm` and `Covered`."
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: maintenancerequests.rekindle.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rekindle.dev
  names:
    kind: MaintenanceRequest
    listKind: MaintenanceRequestList
    plural: maintenancerequests
    singular: maintenancerequest
    shortNames:
      - mreq
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Node
          type: string
          jsonPath: .spec.nodeName
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Status
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Overdue
          type: string
          jsonPath: .status.conditions[?(@.type=="Overdue")].status
        - name: Requester
          type: string
          jsonPath: .spec.requester
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Reason
          type: string
          jsonPath: .spec.reason
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: Asks for a Node to be drained within the budget, and to stay cordoned until this is deleted.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                nodeName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot be changed
                  description: The Node to take out of service. It cannot be changed.
                requester:
                  description: The person or tool that asks.
                  type: string
                  maxLength: 253
                reason:
                  description: Why the node is needed. It is shown in the status and the history.
                  type: string
                  maxLength: 1024
                expectedDuration:
                  description: How long the work should take, counted from `Ready`. After that the request is `Overdue` and an alert
                    fires. The node stays cordoned.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$
                ignoreSchedule:
                  default: false
                  description: Overrides the windows and freezes of the node's RebootPolicy.
                  type: boolean
              required:
                - nodeName
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                  minimum: 0
                phase:
                  type: string
                  enum:
                    - Queued
                    - Draining
                    - Ready
                    - Returning
                    - Failed
                nodeUID:
                  description: The UID of the Node. The request never drains a later Node of the same name.
                  type: string
                readyAt:
                  description: When it first became `Ready`.
                  type: string
                  format: date-time
                bootId:
                  description: The node's boot at that time.
                  type: string
                conditions:
                  description: "`Ready`, `Failed` and `Overdue`. Begin your work only when `Ready` is true."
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
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodereboots.rekindle.dev
  annotations:
    helm.sh/resource-policy: keep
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: disruptionrecords.rekindle.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rekindle.dev
  names:
    kind: DisruptionRecord
    listKind: DisruptionRecordList
    plural: disruptionrecords
    singular: disruptionrecord
    shortNames:
      - drec
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Node
          type: string
          jsonPath: .spec.nodeName
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Trigger
          type: string
          jsonPath: .spec.trigger
        - name: Outcome
          type: string
          jsonPath: .spec.outcome
        - name: Finished
          type: date
          jsonPath: .spec.finishedAt
        - name: Kernel
          type: string
          jsonPath: .spec.kernelAfter
          priority: 1
        - name: Asked-By
          type: string
          jsonPath: .spec.askedBy[0].name
          priority: 1
        - name: Verified
          type: boolean
          jsonPath: .spec.askedBy[0].verified
          priority: 1
        - name: Cause
          type: string
          jsonPath: .spec.cause
          priority: 1
      schema:
        openAPIV3Schema:
          description: What happened in one reboot, lesser action, fence, maintenance or unordered boot. The controller writes it
            once.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                nodeName:
                  type: string
                nodeUID:
                  type: string
                  description: The UID of the Node.
                type:
                  type: string
                  enum:
                    - Reboot
                    - Apply
                    - Fence
                    - Maintenance
                    - UnorderedBoot
                  description: "`Apply`: actions short of a reboot."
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
                cause:
                  type: string
                  description: Why it happened, in words.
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
                policy:
                  description: The node's RebootPolicy at the time.
                  type: string
                deadline:
                  description: That policy's `deadline` at the time. It counts from `dueAt`.
                  type: string
                actions:
                  description: The plan that was carried out, or given up.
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
                outcome:
                  type: string
                  enum:
                    - Succeeded
                    - Failed
                    - Aborted
                reason:
                  type: string
                  description: "How it ended: one word, for programs."
                message:
                  type: string
                  description: How it ended, in words.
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
                dueAt:
                  description: When the node fell due, or was asked for.
                  type: string
                  format: date-time
                startedAt:
                  type: string
                  format: date-time
                  description: When it got its slot or the fence began. For an unordered boot, when it went down.
                cordonedAt:
                  description: When the drain began.
                  type: string
                  format: date-time
                orderedAt:
                  description: When the order was given, or the node handed over.
                  type: string
                  format: date-time
                fencedAt:
                  description: When the machine was confirmed fenced.
                  type: string
                  format: date-time
                handedBackAt:
                  description: When the last MaintenanceRequest was deleted.
                  type: string
                  format: date-time
                backAt:
                  description: When the node was Ready again. Unset if it was not seen back.
                  type: string
                  format: date-time
                finishedAt:
                  type: string
                  format: date-time
                  description: When it ended.
                bootIdBefore:
                  type: string
                bootIdAfter:
                  description: Set only if the node came up in a new boot.
                  type: string
                kernelBefore:
                  type: string
                kernelAfter:
                  type: string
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
                partOf:
                  description: The record of the failed work that led to this one. Set for an escalation, and for a reboot after a lesser
                    action.
                  type: string
              required:
                - nodeName
                - nodeUID
                - type
                - trigger
                - cause
                - outcome
                - reason
                - message
                - startedAt
                - finishedAt
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: a record cannot be changed
          required:
            - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fenceagentsremediations.fence-agents-remediation.medik8s.io
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: fence-agents-remediation.medik8s.io
  names:
    kind: FenceAgentsRemediation
    listKind: FenceAgentsRemediationList
    plural: fenceagentsremediations
    singular: fenceagentsremediation
    shortNames:
      - far
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Node
          type: string
          jsonPath: .status.fencing.nodeName
        - name: Phase
          type: string
          jsonPath: .status.fencing.phase
        - name: Succeeded
          type: string
          jsonPath: .status.conditions[?(@.type=="Succeeded")].status
        - name: Powered-On
          type: string
          jsonPath: .status.conditions[?(@.type=="PoweredOn")].status
        - name: Waiting
          type: string
          jsonPath: .status.conditions[?(@.type=="Waiting")].reason
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Succeeded")].reason
          priority: 1
        - name: Agent
          type: string
          jsonPath: .spec.agent
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: "A request to fence one node: switch its machine off, release its workloads and switch it on again."
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                agent:
                  type: string
                  pattern: fence_.+
                  description: The fence agent, such as `fence_ipmilan`, or the built-in `fence_rekindle_redfish`.
                sharedparameters:
                  description: Options for every node, such as `--username`. A value may hold `{{.NodeName}}`.
                  type: object
                  additionalProperties:
                    type: string
                nodeparameters:
                  description: "Options for single nodes: first the option, then the node. They win over `sharedparameters`."
                  type: object
                  additionalProperties:
                    type: object
                    additionalProperties:
                      type: string
                sharedSecretName:
                  description: A Secret in this namespace with options for every node. A value may hold `{{.NodeName}}`.
                  type: string
                nodeSecretNames:
                  description: For each node, a Secret in this namespace with its options. They win over the shared Secret.
                  type: object
                  additionalProperties:
                    type: string
                retrycount:
                  default: 5
                  description: How often each level is tried, the first attempt included. 0 means the default.
                  type: integer
                retryinterval:
                  default: 5s
                  description: The pause between attempts.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$
                timeout:
                  default: 60s
                  description: The limit on each run of the agent.
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$
                remediationStrategy:
                  default: ResourceDeletion
                  description: How workloads are released. `OutOfServiceTaint` also frees their volumes and needs Kubernetes 1.26;
                    `Automatic` uses it where the cluster has it.
                  type: string
                  enum:
                    - ResourceDeletion
                    - OutOfServiceTaint
                    - Automatic
                requireIdentity:
                  description: Use a device only if it is verified to switch the node's machine. A device that is known to switch another
                    machine is never used anyway.
                  type: boolean
                fallbacks:
                  description: Levels that are tried in order after the main device has failed.
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      devices:
                        minItems: 1
                        maxItems: 8
                        type: array
                        items:
                          type: object
                          properties:
                            agent:
                              type: string
                              pattern: fence_.+
                              description: The fence agent, such as `fence_ipmilan`, or the built-in `fence_rekindle_redfish`.
                            sharedparameters:
                              description: Options for every node, such as `--username`. A value may hold `{{.NodeName}}`.
                              type: object
                              additionalProperties:
                                type: string
                            nodeparameters:
                              description: "Options for single nodes: first the option, then the node. They win over `sharedparameters`."
                              type: object
                              additionalProperties:
                                type: object
                                additionalProperties:
                                  type: string
                            sharedSecretName:
                              description: A Secret in this namespace with options for every node. A value may hold `{{.NodeName}}`.
                              type: string
                            nodeSecretNames:
                              description: For each node, a Secret in this namespace with its options. They win over the shared Secret.
                              type: object
                              additionalProperties:
                                type: string
                          required:
                            - agent
                        description: Devices that must all be off together.
                    required:
                      - devices
              required:
                - agent
            status:
              type: object
              properties:
                conditions:
                  description: "`Processing`, `FenceAgentActionSucceeded`, `Succeeded`, `PoweredOn`, `Waiting` and `ConfirmedOff`."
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
                lastUpdateTime:
                  description: When the status of a condition last changed.
                  type: string
                  format: date-time
                fencing:
                  description: The progress of the fence, from which any replica can resume it.
                  type: object
                  properties:
                    phase:
                      type: string
                      enum:
                        - Pending
                        - PoweringOff
                        - Confirming
                        - Releasing
                        - PoweringOn
                        - Finished
                    nodeName:
                      type: string
                    nodeUid:
                      description: No other Node of that name is ever touched.
                      type: string
                    bootId:
                      description: The boot that is being fenced.
                      type: string
                    strategy:
                      description: The strategy in effect.
                      type: string
                      enum:
                        - ResourceDeletion
                        - OutOfServiceTaint
                    action:
                      description: The action of the main device.
                      type: string
                      enum:
                        - reboot
                        - "off"
                    inheritedTaints:
                      description: "Set if fence-agents-remediation began it: the keys of the taints that it had added."
                      type: array
                      items:
                        type: string
                    levels:
                      description: The main device and the fallbacks as they were at the start. Later edits of the spec do not count.
                      type: array
                      items:
                        type: object
                        properties:
                          devices:
                            type: array
                            items:
                              type: object
                              properties:
                                path:
                                  type: string
                                  description: "Where the device is in the spec: empty for the main one, or `fallbacks[0].devices[1]`."
                                agent:
                                  type: string
                                parameters:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Its plain options for this node, without credentials.
                                credentials:
                                  type: array
                                  items:
                                    type: string
                                  description: Plain options that are credentials. Their values stay in the spec.
                                nodeSpecific:
                                  type: boolean
                                  description: Whether a plain option tells this node from the others.
                                sharedSecretName:
                                  type: string
                                nodeSecretName:
                                  type: string
                              required:
                                - path
                                - agent
                                - parameters
                                - credentials
                                - nodeSpecific
                        required:
                          - devices
                    level:
                      description: The level in use; 0 is the main device.
                      type: integer
                    method:
                      description: How the level in use fences.
                      type: string
                      enum:
                        - Power
                        - Fabric
                        - Unconfirmed
                        - Watchdog
                    leaveOff:
                      description: Once fenced, the machine is meant to stay off.
                      type: boolean
                    failures:
                      description: Failed attempts at the present level, or at switching on.
                      type: integer
                    attempt:
                      description: Stored before an agent is told to switch off, and removed with its result.
                      type: object
                      properties:
                        deadline:
                          type: string
                          format: date-time
                        repeatable:
                          type: boolean
                          description: "False for an agent's own `reboot`: a second one would be a second cycle."
                      required:
                        - deadline
                        - repeatable
                    retryAt:
                      type: string
                      format: date-time
                    lastError:
                      description: What went wrong last, with the redacted output of the agent.
                      type: string
                    switched:
                      description: Every device that was told to switch off.
                      type: array
                      items:
                        type: object
                        properties:
                          path:
                            type: string
                          power:
                            type: string
                            enum:
                              - Unknown
                              - "Off"
                              - "On"
                            description: What the device last confirmed.
                          restore:
                            type: string
                            enum:
                              - Owed
                              - Done
                              - Abandoned
                              - Never
                            description: Whether it still has to be switched on.
                          wrongMachine:
                            description: The device has proved to switch another machine. That machine is always switched on again.
                            type: boolean
                          wasOff:
                            description: Whether a virtual machine was off before the fence, and so may be suspended.
                            type: boolean
                          tookOff:
                            description: It accepted an `off`, which its `status` then did not confirm.
                            type: boolean
                          optionsDigest:
                            description: A digest of the options of its level.
                            type: string
                          systemUUID:
                            description: The node's system UUID. It finds the same system again in a chassis with several.
                            type: string
                          watchUntil:
                            description: Until then the device may still carry out an unconfirmed `off`, so rekindle sends no `on`.
                            type: string
                            format: date-time
                        required:
                          - path
                          - power
                          - restore
                    outlivedOptions:
                      description: The `optionsDigest` of an `off` that left the node running, or that reached another machine.
                      type: string
                    proof:
                      description: How the fence was confirmed.
                      type: string
                      enum:
                        - Status
                        - ExitCode
                        - Person
                        - Watchdog
                    lastRenewal:
                      description: "With the proof `Watchdog`: the node's last renewal of its Lease. A newer one stops the release."
                      type: string
                    heartbeat:
                      description: The check that the right machine went silent.
                      type: object
                      properties:
                        renewTime:
                          description: The last renewal of the node's Lease that was seen.
                          type: string
                        since:
                          type: string
                          format: date-time
                          description: From then on the machine should have been silent.
                        quietUntil:
                          description: When one renewal will have been missed.
                          type: string
                          format: date-time
                        excused:
                          description: One renewal was ignored, because it may have been sent just before the `off`.
                          type: boolean
                      required:
                        - since
                    confirmation:
                      description: The same check of a person's confirmation.
                      type: object
                      properties:
                        renewTime:
                          description: The last renewal of the node's Lease that was seen.
                          type: string
                        since:
                          type: string
                          format: date-time
                          description: From then on the machine should have been silent.
                        quietUntil:
                          description: When one renewal will have been missed.
                          type: string
                          format: date-time
                        excused:
                          description: One renewal was ignored, because it may have been sent just before the `off`.
                          type: boolean
                      required:
                        - since
                    taints:
                      description: Keys of the taints that this remediation needs.
                      type: array
                      items:
                        type: string
                    releaseDeadline:
                      description: When rekindle gives up, if it still cannot see that the node is silent, or cannot release its pods.
                      type: string
                      format: date-time
                    volumesDeadline:
                      description: Set once the pods are deleted. Until then rekindle waits for their volumes to be detached.
                      type: string
                      format: date-time
                    powerOnDeadline:
                      description: Set once the remediation is deleted. rekindle tries until then to switch the machine on.
                      type: string
                      format: date-time
                    liftTaintsAt:
                      description: Set if the node has booted but is not Ready. If it is still not Ready then, rekindle removes its taints.
                      type: string
                      format: date-time
                    pods:
                      description: The pods that were force-deleted, for the record.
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
                    reopened:
                      description: It had failed, and a person's confirmation has taken it up again.
                      type: boolean
                    startedAt:
                      description: When the first attempt was allowed.
                      type: string
                      format: date-time
                    fencedAt:
                      type: string
                      format: date-time
                    finishedAt:
                      description: When `Succeeded` became True or False.
                      type: string
                      format: date-time
                  required:
                    - phase
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fenceagentsremediationtemplates.fence-agents-remediation.medik8s.io
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: fence-agents-remediation.medik8s.io
  names:
    kind: FenceAgentsRemediationTemplate
    listKind: FenceAgentsRemediationTemplateList
    plural: fenceagentsremediationtemplates
    singular: fenceagentsremediationtemplate
    shortNames:
      - fartemplate
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Agent
          type: string
          jsonPath: .spec.template.spec.agent
        - name: Healthy
          type: string
          jsonPath: .status.conditions[?(@.type=="DevicesHealthy")].status
        - name: Checked
          type: date
          jsonPath: .status.deviceCheck.finishedAt
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: How to fence the nodes of a cluster. Health checkers and reboot policies make remediations from it.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        agent:
                          type: string
                          pattern: fence_.+
                          description: The fence agent, such as `fence_ipmilan`, or the built-in `fence_rekindle_redfish`.
                        sharedparameters:
                          description: Options for every node, such as `--username`. A value may hold `{{.NodeName}}`.
                          type: object
                          additionalProperties:
                            type: string
                        nodeparameters:
                          description: "Options for single nodes: first the option, then the node. They win over `sharedparameters`."
                          type: object
                          additionalProperties:
                            type: object
                            additionalProperties:
                              type: string
                        sharedSecretName:
                          description: A Secret in this namespace with options for every node. A value may hold `{{.NodeName}}`.
                          type: string
                        nodeSecretNames:
                          description: For each node, a Secret in this namespace with its options. They win over the shared Secret.
                          type: object
                          additionalProperties:
                            type: string
                        retrycount:
                          default: 5
                          description: How often each level is tried, the first attempt included. 0 means the default.
                          type: integer
                        retryinterval:
                          default: 5s
                          description: The pause between attempts.
                          type: string
                          pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$
                        timeout:
                          default: 60s
                          description: The limit on each run of the agent.
                          type: string
                          pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$
                        remediationStrategy:
                          default: ResourceDeletion
                          description: How workloads are released. `OutOfServiceTaint` also frees their volumes and needs Kubernetes 1.26;
                            `Automatic` uses it where the cluster has it.
                          type: string
                          enum:
                            - ResourceDeletion
                            - OutOfServiceTaint
                            - Automatic
                        requireIdentity:
                          description: Use a device only if it is verified to switch the node's machine. A device that is known to switch another
                            machine is never used anyway.
                          type: boolean
                        fallbacks:
                          description: Levels that are tried in order after the main device has failed.
                          maxItems: 8
                          type: array
                          items:
                            type: object
                            properties:
                              devices:
                                minItems: 1
                                maxItems: 8
                                type: array
                                items:
                                  type: object
                                  properties:
                                    agent:
                                      type: string
                                      pattern: fence_.+
                                      description: The fence agent, such as `fence_ipmilan`, or the built-in `fence_rekindle_redfish`.
                                    sharedparameters:
                                      description: Options for every node, such as `--username`. A value may hold `{{.NodeName}}`.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    nodeparameters:
                                      description: "Options for single nodes: first the option, then the node. They win over `sharedparameters`."
                                      type: object
                                      additionalProperties:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    sharedSecretName:
                                      description: A Secret in this namespace with options for every node. A value may hold `{{.NodeName}}`.
                                      type: string
                                    nodeSecretNames:
                                      description: For each node, a Secret in this namespace with its options. They win over the shared Secret.
                                      type: object
                                      additionalProperties:
                                        type: string
                                  required:
                                    - agent
                                description: Devices that must all be off together.
                            required:
                              - devices
                      required:
                        - agent
                      description: The spec of each remediation made from this template.
                  required:
                    - spec
                nodeSelector:
                  description: "The nodes that the template covers. Unset: every node that it names, or that gets its own address or plug
                    from it."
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
                statusValidationSample:
                  description: "How many of the named nodes `FenceAgentStatusValidationSucceeded` covers: a number or a percentage."
                  x-kubernetes-int-or-string: true
                  minimum: 0
                  pattern: ^([0-9]|[1-9][0-9]|100)%$
              required:
                - template
            status:
              type: object
              properties:
                conditions:
                  description: "`DevicesHealthy` and `FenceAgentStatusValidationSucceeded`."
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
                validationFailed:
                  description: Why each node of the sample failed.
                  type: object
                  additionalProperties:
                    type: string
                validationPassed:
                  description: Nodes of the sample that passed. Emptied when a round ends.
                  type: object
                  additionalProperties:
                    type: string
                deviceCheck:
                  description: The last finished round of device checks.
                  type: object
                  properties:
                    finishedAt:
                      type: string
                      format: date-time
                    nextAt:
                      description: When the next round is due if nothing changes.
                      type: string
                      format: date-time
                    retryAt:
                      description: When the devices that were `Busy`, `Disarmed` or `NoWitness` are asked again.
                      type: string
                      format: date-time
                    observedGeneration:
                      type: integer
                    request:
                      description: The annotation `rekindle.dev/check-request` when the round began.
                      type: string
                    inputs:
                      type: string
                      description: A digest of the nodes' names and the Secrets' versions, to notice a change.
                    nodes:
                      type: object
                      additionalProperties:
                        type: object
                        properties:
                          result:
                            type: string
                            enum:
                              - "On"
                              - "Off"
                              - Unreachable
                              - LoginRefused
                              - Failed
                              - Misconfigured
                              - Unsupported
                              - Busy
                              - Armed
                              - Disarmed
                              - NotArmed
                              - NoWitness
                          message:
                            type: string
                          identity:
                            description: Whether it switches the node's machine. Unset means unverified.
                            type: string
                            enum:
                              - Verified
                              - WrongMachine
                              - Unverified
                          systemUUID:
                            description: The UUID that the device gave for its machine.
                            type: string
                          severalSystems:
                            description: The BMC has several systems, and the options name none.
                            type: boolean
                          sameAddressAs:
                            description: Another node whose options lead to the same machine.
                            type: string
                          optionsDigest:
                            description: A digest of the options that gave `systemUUID`, `severalSystems` and `sameAddressAs`.
                            type: string
                          fallbacks:
                            description: By path, such as `fallbacks[0].devices[1]`.
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                result:
                                  type: string
                                  enum:
                                    - "On"
                                    - "Off"
                                    - Unreachable
                                    - LoginRefused
                                    - Failed
                                    - Misconfigured
                                    - Unsupported
                                    - Busy
                                    - Armed
                                    - Disarmed
                                    - NotArmed
                                    - NoWitness
                                message:
                                  type: string
                                identity:
                                  description: Whether it switches the node's machine. Unset means unverified.
                                  type: string
                                  enum:
                                    - Verified
                                    - WrongMachine
                                    - Unverified
                                systemUUID:
                                  description: The UUID that the device gave for its machine.
                                  type: string
                                severalSystems:
                                  description: The BMC has several systems, and the options name none.
                                  type: boolean
                                sameAddressAs:
                                  description: Another node whose options lead to the same machine.
                                  type: string
                                optionsDigest:
                                  description: A digest of the options that gave `systemUUID`, `severalSystems` and `sameAddressAs`.
                                  type: string
                              required:
                                - result
                          node:
                            description: "With `Off`: the Node's Ready condition just before the device was asked."
                            type: object
                            properties:
                              ready:
                                type: boolean
                              since:
                                type: string
                            required:
                              - ready
                        required:
                          - result
                      description: What each node's device answered to `status`.
                  required:
                    - finishedAt
                    - inputs
                    - nodes
