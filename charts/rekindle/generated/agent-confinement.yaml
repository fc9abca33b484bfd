# Made by `npm run generate` from src/api. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rekindle-agent
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - rekindle.dev
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - nodereboots/status
  matchConditions:
    - name: from-an-agent
      expression: request.userInfo.username == 'system:serviceaccount:rekindle-system:rekindle-agent'
  variables:
    - name: before
      expression: "has(oldObject.status) ? dyn(oldObject.status) : dyn({})"
    - name: after
      expression: "has(object.status) ? dyn(object.status) : dyn({})"
  validations:
    - expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [request.name]
      message: an agent may write only the NodeReboot of the node that its token is bound to
      reason: Forbidden
    - expression: variables.before.all(key, key == 'agent' || key in variables.after) && variables.after.all(key, key ==
        'agent' || (key in variables.before && variables.before[key] == variables.after[key]))
      message: an agent may write only status.agent
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rekindle-agent
spec:
  policyName: rekindle-agent
  validationActions:
    - Deny
