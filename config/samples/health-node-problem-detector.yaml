# Repairs what node-problem-detector finds. Run its health checker with --enable-repair=false, or the two will race.
# A Restart needs the agent, and the unit in the chart's agent.allowUnits.
apiVersion: rekindle.dev/v1alpha1
kind: HealthPolicy
metadata:
  name: symptoms
spec:
  fenceTemplates:
    - name: redfish
  # Long enough for the kubelet's restart to come first.
  silence:
    after: 5m
  conditions:
    - type: KubeletUnhealthy
      status: 'True'
      for: 1m
      ignoreSchedule: true
      repairs:
        - { type: Restart, unit: kubelet.service, timeout: 2m }
        - { type: Reboot }
    - type: ContainerRuntimeUnhealthy
      status: 'True'
      ignoreSchedule: true
      repairs:
        - { type: Restart, unit: containerd.service }
        - { type: Reboot }
        - { type: Fence }
    - type: KernelDeadlock
      status: 'True'
      ignoreSchedule: true
      repairs:
        - { type: Reboot }
        - { type: Fence }
    # The node still works, so this can wait for a window.
    - type: FrequentUnregisterNetDevice
      status: 'True'
      for: 30m
      repairs:
        - { type: Reboot }
