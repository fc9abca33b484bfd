# Made by `npm run generate` from src/api. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rekindle-viewer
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
