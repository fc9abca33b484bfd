# Made by `npm run generate` from src/api. Do not edit.
controller:
  cluster:
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - namespaces
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - ""
      resources:
        - persistentvolumeclaims
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - persistentvolumes
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - delete
        - list
        - watch
    - apiGroups:
        - ""
      resources:
        - pods/eviction
      verbs:
        - create
    - apiGroups:
        - admissionregistration.k8s.io
      resources:
        - validatingwebhookconfigurations
      verbs:
        - get
        - list
        - patch
        - watch
      resourceNames:
        - rekindle
    - apiGroups:
        - apps
      resources:
        - daemonsets
      verbs:
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - list
      resourceNames:
        - cb305759.medik8s.io
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations/status
      verbs:
        - patch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates/status
      verbs:
        - patch
    - apiGroups:
        - machine.openshift.io
        - cluster.x-k8s.io
      resources:
        - machines
      verbs:
        - get
    - apiGroups:
        - policy
      resources:
        - poddisruptionbudgets
      verbs:
        - list
    - apiGroups:
        - rekindle.dev
      resources:
        - disruptionrecords
      verbs:
        - create
        - delete
        - list
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies/status
      verbs:
        - patch
    - apiGroups:
        - storage.k8s.io
      resources:
        - volumeattachments
      verbs:
        - get
        - list
  namespace:
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-recent-fences
        - rekindle-machines
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-surges
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - get
        - list
        - patch
        - watch
      resourceNames:
        - rekindle-webhook-cert
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - create
        - get
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - get
        - patch
controllerWithoutCertificate:
  cluster:
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - namespaces
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - ""
      resources:
        - persistentvolumeclaims
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - persistentvolumes
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - delete
        - list
        - watch
    - apiGroups:
        - ""
      resources:
        - pods/eviction
      verbs:
        - create
    - apiGroups:
        - apps
      resources:
        - daemonsets
      verbs:
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - list
      resourceNames:
        - cb305759.medik8s.io
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations/status
      verbs:
        - patch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates/status
      verbs:
        - patch
    - apiGroups:
        - machine.openshift.io
        - cluster.x-k8s.io
      resources:
        - machines
      verbs:
        - get
    - apiGroups:
        - policy
      resources:
        - poddisruptionbudgets
      verbs:
        - list
    - apiGroups:
        - rekindle.dev
      resources:
        - disruptionrecords
      verbs:
        - create
        - delete
        - list
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies/status
      verbs:
        - patch
    - apiGroups:
        - storage.k8s.io
      resources:
        - volumeattachments
      verbs:
        - get
        - list
  namespace:
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-recent-fences
        - rekindle-machines
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-surges
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - get
        - patch
controllerWithoutDrain:
  cluster:
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - namespaces
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - delete
        - list
        - watch
    - apiGroups:
        - admissionregistration.k8s.io
      resources:
        - validatingwebhookconfigurations
      verbs:
        - get
        - list
        - patch
        - watch
      resourceNames:
        - rekindle
    - apiGroups:
        - apps
      resources:
        - daemonsets
      verbs:
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - list
      resourceNames:
        - cb305759.medik8s.io
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations/status
      verbs:
        - patch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates/status
      verbs:
        - patch
    - apiGroups:
        - machine.openshift.io
        - cluster.x-k8s.io
      resources:
        - machines
      verbs:
        - get
    - apiGroups:
        - rekindle.dev
      resources:
        - disruptionrecords
      verbs:
        - create
        - delete
        - list
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies/status
      verbs:
        - patch
    - apiGroups:
        - storage.k8s.io
      resources:
        - volumeattachments
      verbs:
        - get
        - list
  namespace:
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-recent-fences
        - rekindle-machines
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-surges
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - get
        - list
        - patch
        - watch
      resourceNames:
        - rekindle-webhook-cert
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - create
        - get
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - get
        - patch
controllerWithoutCertificateWithoutDrain:
  cluster:
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - namespaces
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - delete
        - list
        - watch
    - apiGroups:
        - apps
      resources:
        - daemonsets
      verbs:
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - list
      resourceNames:
        - cb305759.medik8s.io
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations/status
      verbs:
        - patch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediationtemplates/status
      verbs:
        - patch
    - apiGroups:
        - machine.openshift.io
        - cluster.x-k8s.io
      resources:
        - machines
      verbs:
        - get
    - apiGroups:
        - rekindle.dev
      resources:
        - disruptionrecords
      verbs:
        - create
        - delete
        - list
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - healthpolicies/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests
      verbs:
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots
      verbs:
        - create
        - delete
        - get
        - list
        - patch
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots/status
      verbs:
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - rekindle.dev
      resources:
        - rebootpolicies/status
      verbs:
        - patch
    - apiGroups:
        - storage.k8s.io
      resources:
        - volumeattachments
      verbs:
        - get
        - list
  namespace:
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-recent-fences
        - rekindle-machines
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-surges
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - create
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
        - get
        - patch
secretReader:
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - watch
agent:
  - apiGroups:
      - rekindle.dev
    resources:
      - nodereboots
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - rekindle.dev
    resources:
      - nodereboots/status
    verbs:
      - patch
cleanup:
  cluster:
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - get
        - list
        - patch
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - list
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - delete
        - list
    - apiGroups:
        - fence-agents-remediation.medik8s.io
      resources:
        - fenceagentsremediations
      verbs:
        - delete
        - get
        - list
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - maintenancerequests
      verbs:
        - get
        - list
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots
      verbs:
        - get
        - list
        - patch
    - apiGroups:
        - rekindle.dev
      resources:
        - nodereboots/status
      verbs:
        - patch
  namespace:
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - delete
      resourceNames:
        - rekindle-recent-fences
        - rekindle-machines
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - delete
        - get
      resourceNames:
        - rekindle-surges
    - apiGroups:
        - ""
      resources:
        - secrets
      verbs:
        - delete
      resourceNames:
        - rekindle-webhook-cert
    - apiGroups:
        - apps
      resources:
        - deployments
      verbs:
        - get
        - patch
      resourceNames:
        - rekindle-controller
offered:
  - name: rekindle-ext-remediation
    labels:
      rbac.ext-remediation/aggregate-to-ext-remediation: "true"
      cluster.x-k8s.io/aggregate-to-manager: "true"
    rules:
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        resources:
          - fenceagentsremediations
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        resources:
          - fenceagentsremediationtemplates
        verbs:
          - get
          - list
          - watch
  - name: rekindle-viewer
    rules:
      - apiGroups:
          - ""
        resources:
          - nodes
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingadmissionpolicies
        verbs:
          - list
        resourceNames:
          - rekindle-agent
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingadmissionpolicybindings
        verbs:
          - list
        resourceNames:
          - rekindle-agent
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingwebhookconfigurations
        verbs:
          - list
        resourceNames:
          - rekindle
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - get
          - list
        resourceNames:
          - rekindle-leader
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        resources:
          - fenceagentsremediations
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        resources:
          - fenceagentsremediationtemplates
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - list
      - apiGroups:
          - rekindle.dev
        resources:
          - disruptionrecords
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - healthpolicies
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - maintenancerequests
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - nodereboots
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - rebootpolicies
        verbs:
          - get
          - list
          - watch
  - name: rekindle-editor
    rules:
      - apiGroups:
          - ""
        resources:
          - nodes
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingadmissionpolicies
        verbs:
          - list
        resourceNames:
          - rekindle-agent
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingadmissionpolicybindings
        verbs:
          - list
        resourceNames:
          - rekindle-agent
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingwebhookconfigurations
        verbs:
          - list
        resourceNames:
          - rekindle
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - get
          - list
        resourceNames:
          - rekindle-leader
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        resources:
          - fenceagentsremediations
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        resources:
          - fenceagentsremediationtemplates
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - list
      - apiGroups:
          - rekindle.dev
        resources:
          - disruptionrecords
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - healthpolicies
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - maintenancerequests
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - nodereboots
        verbs:
          - get
          - list
          - patch
          - update
          - watch
      - apiGroups:
          - rekindle.dev
        resources:
          - rebootpolicies
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
  - name: rekindle-requester
    rules:
      - apiGroups:
          - rekindle.dev
        resources:
          - maintenancerequests
        verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
  - name: rekindle-surge
    rules:
      - apiGroups:
          - apps
        resources:
          - deployments
        verbs:
          - get
      - apiGroups:
          - apps
        resources:
          - deployments/scale
        verbs:
          - patch
  - name: rekindle-fleetlock
    rules:
      - apiGroups:
          - rekindle.dev
        resources:
          - maintenancerequests
        verbs:
          - create
          - delete
