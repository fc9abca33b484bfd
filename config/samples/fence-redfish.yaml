# Redfish, then both power feeds if the BMC is dead too. The Secret pdu holds --community. The Secret redfish holds
# the BMCs' login, and the certificate of the authority that signed theirs:
#   kubectl create secret generic redfish -n rekindle-system --from-literal=--username=admin \
#     --from-file=--password=FILE --from-file=--ca-certificate=ca.pem
apiVersion: fence-agents-remediation.medik8s.io/v1alpha1
kind: FenceAgentsRemediationTemplate
metadata:
  name: redfish
  namespace: rekindle-system
spec:
  template:
    spec:
      agent: fence_rekindle_redfish
      remediationStrategy: Automatic
      retrycount: 2
      sharedSecretName: redfish
      sharedparameters:
        --ip: '{{.NodeName}}.bmc.example.com'
      fallbacks:
        - devices:
            - agent: fence_apc_snmp
              sharedSecretName: pdu
              sharedparameters: { --ip: pdu-a.example.com }
              nodeparameters:
                --plug: { worker-1: '1', worker-2: '2' }
            - agent: fence_apc_snmp
              sharedSecretName: pdu
              sharedparameters: { --ip: pdu-b.example.com }
              nodeparameters:
                --plug: { worker-1: '1', worker-2: '2' }
