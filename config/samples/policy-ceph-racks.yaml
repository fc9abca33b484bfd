# Bare metal with Ceph across racks: one rack at a time, and only while Ceph is healthy.
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: storage
spec:
  nodeSelector:
    matchLabels: { pool: storage }
  maxUnavailable: 2
  topologyKey: topology.rook.io/rack
  schedule:
    timeZone: Europe/Berlin
    windows:
      - { days: [sat], weeks: [2, -1], start: '02:00', end: '08:00' }
    freezes:
      - { from: '2026-12-20', until: '2027-01-03' }
  blockers:
    prometheus:
      url: http://prometheus-operated.monitoring:9090
      alertFilterRegexp: ^(Watchdog|InfoInhibitor)$
      # While one node is down Ceph warns, so a second starts only together with the first.
      queries: ['ceph_health_status > 0']
  # Your own job sets noout for the host and answers the first gate, then unsets it and answers the second.
  # It must also unset noout when the first annotation goes with no second: that drain was undone.
  gates:
    beforeDrain: [ceph-noout]
    afterBoot: [ceph-in]
  verify:
    podSelectors: ['app=rook-ceph-osd']
    queries: ['ceph_health_status == 0']
    stableFor: 2m
    timeout: 2h
  rebootTimeout: 20m
  escalation:
    fenceTemplate: { name: ipmi }
  maxFailures: 1
