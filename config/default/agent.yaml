apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rekindle-agent
  namespace: rekindle-system
  labels:
    app.kubernetes.io/name: rekindle
    app.kubernetes.io/component: agent
    rekindle.dev/daemon-set: rekindle-agent
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rekindle
      app.kubernetes.io/component: agent
      rekindle.dev/daemon-set: rekindle-agent
  updateStrategy:
    rollingUpdate: { maxUnavailable: 25% }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rekindle
        app.kubernetes.io/component: agent
        rekindle.dev/daemon-set: rekindle-agent
    spec:
      serviceAccountName: rekindle-agent
      hostPID: true
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux }
      priorityClassName: system-node-critical
      tolerations:
        - { operator: Exists }
      containers:
        - name: agent
          image: rekindle
          imagePullPolicy: IfNotPresent
          args:
            - agent
            - --log-level=info
            - --host-exec=nsenter
            - --host-root=/proc/1/root
            - --boot-id-file=/proc/1/root/proc/sys/kernel/random/boot_id
          env:
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: NODE_OPTIONS, value: --max-semi-space-size=1 }
          ports:
            - { name: metrics, containerPort: 8080 }
          readinessProbe: { httpGet: { path: /healthz, port: metrics }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 5m, memory: 48Mi }
            limits: { memory: 512Mi }
          securityContext: { runAsUser: 0, readOnlyRootFilesystem: true, privileged: true }
          volumeMounts:
            - { name: state, mountPath: /var/lib/rekindle }
      volumes:
        - { name: state, hostPath: { path: /var/lib/rekindle, type: DirectoryOrCreate } }
---
apiVersion: v1
kind: Service
metadata:
  name: rekindle-agent
  namespace: rekindle-system
  labels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: agent }
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: agent }
  ports:
    - { name: metrics, port: 8080, targetPort: metrics }
