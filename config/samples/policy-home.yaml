# A few nodes at home, or only one: reboot at night, one at a time.
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: home
spec:
  schedule:
    timeZone: Europe/Berlin
    windows:
      - { start: '03:00', end: '05:00' }
  blockers:
    podSelectors: ['app=backup']
  drain:
    timeout: 10m
    # A budget over a single replica never lets it go. This accepts that pod's downtime.
    onTimeout: Reboot
  lockReleaseDelay: 5m
