# Made by `npm run generate` from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: maintenancerequests.rekindle.dev
  annotations:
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
