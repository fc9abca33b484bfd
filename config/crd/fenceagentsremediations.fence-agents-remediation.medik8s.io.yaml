# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fenceagentsremediations.fence-agents-remediation.medik8s.io
  annotations:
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
