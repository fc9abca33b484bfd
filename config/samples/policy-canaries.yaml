# A few canaries take each patch first. All other nodes follow once the canaries have run it for a day.
# Label at least one node of each kind of hardware and kernel: kubectl label node NAME rollout=canary
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: canary
spec:
  nodeSelector:
    matchLabels: { rollout: canary }
  priority: 1
  maxFailures: 1
  verify:
    stableFor: 5m
---
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: fleet
spec:
  after:
    - { policy: canary, soak: 24h }
  maxUnavailable: 10%
  schedule:
    windows:
      - { start: '02:00', end: '05:00' }
