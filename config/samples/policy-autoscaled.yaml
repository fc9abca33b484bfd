# A pool that an autoscaler grows and shrinks, behind a load balancer.
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: workers
spec:
  nodeSelector:
    matchLabels: { pool: workers }
  maxUnavailable: 10%
  maxNotReady: 20%
  topologyKey: topology.kubernetes.io/zone
  schedule:
    timeZone: America/New_York
    windows:
      - { days: [mon, tue, wed, thu], start: '10:00', end: '16:00' }
  # New pods avoid a node that is due, so the autoscaler may remove it before it needs a reboot.
  preferNoScheduleTaint: rekindle.dev/reboot-due
  excludeFromLoadBalancers: true
  drain:
    # Time for the load balancer to stop sending traffic.
    delay: 1m
    timeout: 15m
  rebootTimeout: 10m
  # One node that never returns is passed over. A second failure in a row halts the policy.
  lockTtl: 30m
  maxFailures: 2
