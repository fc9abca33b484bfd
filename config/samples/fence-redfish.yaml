# Redfish, then both power feeds if the BMC is dead too. The Secret redfish holds --username and --password, and the
# Secret pdu holds --community.
apiVersion: fence-agents-remediation.medik8s.io/v1alpha1
kind: FenceAgentsRemediationTemplate
metadata:
  name: redfish
  namespace: rekindle-system
spec:
  template:
    spec:
      agent: fence_redfish
      remediationStrategy: Automatic
      retrycount: 2
      sharedSecretName: redfish
      sharedparameters:
        --ip: '{{.NodeName}}.bmc.example.com'
        # For BMCs with self-signed certificates. Better, give the controller your CA in REQUESTS_CA_BUNDLE.
        --ssl-insecure: ''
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
