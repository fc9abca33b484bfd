# Answers the gate ceph-noout. docs/gates.md says how to set it up.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rights.yaml
  - deployment.yaml
configMapGenerator:
  - { name: ceph-noout, namespace: rekindle-system, files: [noout.sh] }
images:
  - { name: rekindle-ceph, newName: rekindle-ceph, newTag: latest }
