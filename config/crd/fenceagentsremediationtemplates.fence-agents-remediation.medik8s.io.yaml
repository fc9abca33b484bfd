# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fenceagentsremediationtemplates.fence-agents-remediation.medik8s.io
  annotations:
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
