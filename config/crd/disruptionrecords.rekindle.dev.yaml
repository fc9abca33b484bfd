# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: disruptionrecords.rekindle.dev
  annotations:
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
