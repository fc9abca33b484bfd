# Made by `npm run generate` from src/api. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: rekindle
webhooks:
  - name: validate.rekindle.dev
    clientConfig:
      service:
        namespace: rekindle-system
        name: rekindle-webhook
        port: 443
        path: /validate
    rules:
      - apiGroups:
          - rekindle.dev
        apiVersions:
          - v1alpha1
        resources:
          - rebootpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - rekindle.dev
        apiVersions:
          - v1alpha1
        resources:
          - healthpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - rekindle.dev
        apiVersions:
          - v1alpha1
        resources:
          - maintenancerequests
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        apiVersions:
          - v1alpha1
        resources:
          - fenceagentsremediations
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - fence-agents-remediation.medik8s.io
        apiVersions:
          - v1alpha1
        resources:
          - fenceagentsremediationtemplates
        operations:
          - CREATE
          - UPDATE
    objectSelector:
      matchExpressions:
        - key: app.kubernetes.io/part-of
          operator: NotIn
          values:
            - node-healthcheck-controller
        - key: rekindle.dev/health-fence
          operator: DoesNotExist
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 3
