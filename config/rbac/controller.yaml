# Made by `npm run generate` from src/api. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rekindle-controller
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rekindle-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rekindle-controller
subjects:
  - kind: ServiceAccount
    name: rekindle-controller
    namespace: rekindle-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rekindle-controller
  namespace: rekindle-system
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rekindle-controller
  namespace: rekindle-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rekindle-controller
subjects:
  - kind: ServiceAccount
    name: rekindle-controller
    namespace: rekindle-system
