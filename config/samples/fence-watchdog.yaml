# Three machines with no BMC. Install the chart with charts/rekindle/examples/watchdog.yaml, and wait until
# `rekindle fence check` shows every node as Armed.
apiVersion: fence-agents-remediation.medik8s.io/v1alpha1
kind: FenceAgentsRemediationTemplate
metadata:
  name: watchdog
  namespace: rekindle-system
spec:
  template:
    spec:
      agent: fence_rekindle_watchdog
      remediationStrategy: Automatic
---
apiVersion: rekindle.dev/v1alpha1
kind: HealthPolicy
metadata:
  name: edge
spec:
  fenceTemplates:
    - name: watchdog
  silence:
    after: 15s
  # A fence needs both of the other machines as witnesses.
  maxUnhealthy: 1
