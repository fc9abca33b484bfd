# Values for three machines with no BMC. config/samples/fence-watchdog.yaml has the objects that go with them.
agent:
  watchdog:
    device: /dev/watchdog0
    timeout: 10s
  # An agent that gets no CPU on a busy node feeds nothing.
  resources:
    requests: { cpu: 100m, memory: 96Mi }
networkPolicy:
  enabled: true
