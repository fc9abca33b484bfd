apiVersion: apps/v1
kind: Deployment
metadata:
  name: ceph-noout
  namespace: rekindle-system
spec:
  # Two keepers would each run the command.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: ceph-noout }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ceph-noout }
    spec:
      serviceAccountName: ceph-noout
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux }
      containers:
        - name: gate
          image: rekindle-ceph
          args: [gate, ceph-noout, --timeout=15m, --, sh, /script/noout.sh]
          env:
            - { name: CEPH_ARGS, value: --id rekindle }
            # 0 if the OSDs are pods: those cannot start before the uncordon, which waits for this gate.
            - { name: OSD_WAIT_SECONDS, value: '600' }
          resources:
            requests: { cpu: 10m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: script, mountPath: /script, readOnly: true }
            - { name: ceph, mountPath: /etc/ceph, readOnly: true }
      volumes:
        - { name: script, configMap: { name: ceph-noout } }
        # With the keys ceph.conf and keyring.
        - { name: ceph, secret: { secretName: ceph-noout } }
