# For a rule such as "patched within three weeks, and rebooted every two months".
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: patched
spec:
  maxUnavailable: 10%
  maxUptime: 60d
  # It must outlast the freeze and the wait for the next window. `rekindle validate` warns if it does not.
  deadline: 21d
  schedule:
    timeZone: Europe/Berlin
    windows:
      - days: [mon, tue, wed, thu]
        start: '22:00'
        end: '05:00'
    freezes:
      - from: '12-22'
        until: '01-02'
        reason: Year-end close
