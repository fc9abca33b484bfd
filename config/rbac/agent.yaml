# Made by `npm run generate` from src/api. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rekindle-agent
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rekindle-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rekindle-agent
subjects:
  - kind: ServiceAccount
    name: rekindle-agent
    namespace: rekindle-system
