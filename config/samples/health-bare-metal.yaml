# Fences a dead worker 15 s after its last sign of life. It needs a template, such as that of fence-redfish.yaml.
apiVersion: rekindle.dev/v1alpha1
kind: HealthPolicy
metadata:
  name: workers
spec:
  # Watch it for a week, and then remove this line.
  dryRun: true
  nodeSelector:
    matchExpressions:
      - { key: node-role.kubernetes.io/control-plane, operator: DoesNotExist }
  fenceTemplates:
    - name: redfish
  silence:
    after: 15s
  # A rack that loses its switch is a storm. Nodes in the other racks are still fenced.
  topologyKey: rack
  maxUnhealthy: 20%
