apiVersion: apps/v1
kind: Deployment
metadata:
  name: rekindle-controller
  namespace: rekindle-system
  labels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
    spec:
      serviceAccountName: rekindle-controller
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux }
      priorityClassName: system-cluster-critical
      tolerations:
        - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
        - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
        - { key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
        - { key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
      containers:
        - name: controller
          image: rekindle
          imagePullPolicy: IfNotPresent
          args: [controller, --log-level=info, '--webhook-bind-address=:9443']
          env:
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: NODE_IP, valueFrom: { fieldRef: { fieldPath: status.hostIP } } }
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
            - { name: NODE_OPTIONS, value: --max-semi-space-size=4 }
          ports:
            - { name: metrics, containerPort: 8080 }
            - { name: health, containerPort: 8081 }
            - { name: webhook, containerPort: 9443 }
          readinessProbe: { httpGet: { path: /readyz, port: health }, periodSeconds: 3, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /healthz, port: health }, timeoutSeconds: 5, failureThreshold: 9 }
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: fence-agent-state, mountPath: /run/fence-agents }
            - { name: fence-agent-state, mountPath: /run/cluster }
      volumes:
        - { name: tmp, emptyDir: { medium: Memory, sizeLimit: 64Mi } }
        - { name: fence-agent-state, emptyDir: { medium: Memory, sizeLimit: 8Mi } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rekindle-controller
  namespace: rekindle-system
  labels: { app.kubernetes.io/name: rekindle }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
---
apiVersion: v1
kind: Service
metadata:
  name: rekindle-webhook
  namespace: rekindle-system
  labels: { app.kubernetes.io/name: rekindle }
spec:
  selector: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
  ports:
    - { name: https, port: 443, targetPort: webhook }
---
apiVersion: v1
kind: Service
metadata:
  name: rekindle-controller
  namespace: rekindle-system
  labels: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: rekindle, app.kubernetes.io/component: controller }
  ports:
    - { name: metrics, port: 8080, targetPort: metrics }
