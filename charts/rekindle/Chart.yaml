apiVersion: v2
name: rekindle
description: Restarts Kubernetes nodes safely, with planned reboots and fencing under one budget
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.25.0-0'
keywords: [reboot, fencing, nodes, remediation]
