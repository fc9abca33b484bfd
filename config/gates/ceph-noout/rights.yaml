apiVersion: v1
kind: ServiceAccount
metadata:
  name: ceph-noout
  namespace: rekindle-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ceph-noout
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch, patch] }
  - { apiGroups: [rekindle.dev], resources: [nodereboots], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ceph-noout
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ceph-noout }
subjects:
  - { kind: ServiceAccount, name: ceph-noout, namespace: rekindle-system }
---
# RBAC cannot narrow `patch` to one annotation, so admission does. It needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ceph-noout
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [nodes] }
  matchConditions:
    - name: from-the-keeper
      expression: request.userInfo.username == 'system:serviceaccount:rekindle-system:ceph-noout'
  variables:
    - { name: gate, expression: "'gate.rekindle.dev/ceph-noout'" }
    - { name: before, expression: 'oldObject.metadata.?annotations.orValue({})' }
    - { name: after, expression: 'object.metadata.?annotations.orValue({})' }
  validations:
    - expression: >-
        object.?spec == oldObject.?spec &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        size(variables.before) == size(variables.after) &&
        variables.before.all(key,
          key in variables.after && (key == variables.gate || variables.before[key] == variables.after[key]))
      message: a keeper may only answer its own gate
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ceph-noout
spec:
  policyName: ceph-noout
  validationActions: [Deny]
