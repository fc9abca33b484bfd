# Made by `npm run generate` from src/api. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: rekindle-system
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rekindle-controller
  namespace: rekindle-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rekindle-agent
  namespace: rekindle-system
