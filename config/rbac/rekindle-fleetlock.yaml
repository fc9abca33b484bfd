# Made by `npm run generate` from src/api. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rekindle-fleetlock
rules:
  - apiGroups:
      - rekindle.dev
    resources:
      - maintenancerequests
    verbs:
      - create
      - delete
