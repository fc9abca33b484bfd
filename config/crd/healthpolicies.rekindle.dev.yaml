# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: healthpolicies.rekindle.dev
  annotations:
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
