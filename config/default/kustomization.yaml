# The same install as the chart's defaults, for Kubernetes 1.30 and later.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crd
  - ../rbac
  - ../admission
  - controller.yaml
  - agent.yaml
images:
  - { name: rekindle, newName: rekindle, newTag: 0.2.0 }
patches:
  # An uninstall selects by this label, so it is left off the kinds whose deletion takes users' objects along.
  - target: { kind: 'ServiceAccount|.*Role|.*Binding|Validating.*' }
    patch: '{ kind: Any, metadata: { name: any, labels: { app.kubernetes.io/name: rekindle } } }'
  # The agent is privileged.
  - target: { kind: Namespace }
    patch: '{ kind: Namespace, metadata: { name: any, labels: { pod-security.kubernetes.io/enforce: privileged } } }'
