# Drains worker-3 within its policy's budget, and keeps it cordoned until this is deleted. Begin the work only after:
#   kubectl wait --for=condition=Ready maintenancerequest/disk-swap --timeout=24h
apiVersion: rekindle.dev/v1alpha1
kind: MaintenanceRequest
metadata:
  name: disk-swap
spec:
  nodeName: worker-3
  requester: storage
  reason: disk swap
  expectedDuration: 2h
