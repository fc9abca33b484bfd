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
  # config/gates/ceph-noout answers these. With OSDs in pods, as here, give it OSD_WAIT_SECONDS=0.
  gates:
    beforeDrain: [ceph-noout]
    afterBoot: [ceph-noout]
    timeout: 20m
    undo: true
  verify:
    podSelectors: ['app=rook-ceph-osd']
    queries: ['ceph_health_status == 0']
    stableFor: 2m
    timeout: 2h
  rebootTimeout: 20m
  escalation:
    fenceTemplate: { name: ipmi }
  maxFailures: 1
