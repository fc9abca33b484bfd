apiVersion: v2
name: rekindle
description: Restarts Kubernetes nodes safely, with planned reboots and fencing under one budget
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.25.0-0'
keywords: [reboot, fencing, nodes, remediation]
# For Artifact Hub. A release adds the images.
annotations:
  artifacthub.io/license: Apache-2.0
  # None of its categories fits, and it would guess one.
  artifacthub.io/category: skip-prediction
  artifacthub.io/operator: 'true'
  artifacthub.io/operatorCapabilities: Seamless Upgrades
  artifacthub.io/crds: |
    - kind: RebootPolicy
      version: v1alpha1
      name: rebootpolicies.rekindle.dev
      displayName: Reboot policy
      description: Which nodes may be rebooted, when, and how many at once.
    - kind: HealthPolicy
      version: v1alpha1
      name: healthpolicies.rekindle.dev
      displayName: Health policy
      description: Which nodes are fenced when they die, and repaired when they are ill.
    - kind: MaintenanceRequest
      version: v1alpha1
      name: maintenancerequests.rekindle.dev
      displayName: Maintenance request
      description: Has a node drained within the budget, for work of your own.
    - kind: NodeReboot
      version: v1alpha1
      name: nodereboots.rekindle.dev
      displayName: Node reboot
      description: The state of one node. The controller creates these.
    - kind: DisruptionRecord
      version: v1alpha1
      name: disruptionrecords.rekindle.dev
      displayName: Disruption record
      description: What happened in one reboot, fence or maintenance. The controller creates these.
    - kind: FenceAgentsRemediation
      version: v1alpha1
      name: fenceagentsremediations.fence-agents-remediation.medik8s.io
      displayName: Remediation
      description: Asks for one fence of one node.
    - kind: FenceAgentsRemediationTemplate
      version: v1alpha1
      name: fenceagentsremediationtemplates.fence-agents-remediation.medik8s.io
      displayName: Fence template
      description: How to reach the devices that fence the nodes.
  artifacthub.io/crdsExamples: |
    - apiVersion: rekindle.dev/v1alpha1
      kind: RebootPolicy
      metadata: { name: nightly }
      spec:
        schedule:
          timeZone: Europe/Berlin
          windows: [{ start: '02:00', end: '05:00' }]
    - apiVersion: rekindle.dev/v1alpha1
      kind: HealthPolicy
      metadata: { name: all }
      spec:
        dryRun: true
        fenceTemplates: [{ name: ipmi }]
        silence: { after: 60s }
    - apiVersion: rekindle.dev/v1alpha1
      kind: MaintenanceRequest
      metadata: { name: disk-swap }
      spec: { nodeName: worker-3, expectedDuration: 2h }
