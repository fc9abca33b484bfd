# Made by `npm run generate` from src/api. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: rekindle-system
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
