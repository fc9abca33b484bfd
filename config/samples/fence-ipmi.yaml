# kubectl create secret generic ipmi -n rekindle-system --from-literal=--username=admin --from-file=--password=FILE
apiVersion: fence-agents-remediation.medik8s.io/v1alpha1
kind: FenceAgentsRemediationTemplate
metadata:
  name: ipmi
  namespace: rekindle-system
spec:
  template:
    spec:
      agent: fence_ipmilan
      remediationStrategy: Automatic
      sharedSecretName: ipmi
      sharedparameters:
        --lanplus: ''
      nodeparameters:
        --ip:
          worker-1: 192.0.2.11
          worker-2: 192.0.2.12
