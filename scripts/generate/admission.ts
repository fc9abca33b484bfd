import { AGENT_NAME, DEFAULT_NAMESPACE } from '../../src/api/install.js';
import { groupOf } from '../../src/api/permission.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';

const apiVersion = 'admissionregistration.k8s.io/v1';
/** The API server puts the node of a pod's token here, from Kubernetes 1.30 on. */
const NODE_NAME = 'authentication.kubernetes.io/node-name';

const statusOf = (object: string): string => `has(${object}.status) ? dyn(${object}.status) : dyn({})`;

/** What RBAC cannot say: an agent writes only `status.agent`, and only of its own node. */
export function agentConfinement(): object[] {
  const metadata = { name: AGENT_NAME };
  const spec = {
    failurePolicy: 'Fail',
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: [groupOf(nodeReboots)],
          apiVersions: ['*'],
          operations: ['UPDATE'],
          resources: [`${nodeReboots.plural}/status`],
        },
      ],
    },
    matchConditions: [
      {
        name: 'from-an-agent',
        expression: `request.userInfo.username == 'system:serviceaccount:${DEFAULT_NAMESPACE}:${AGENT_NAME}'`,
      },
    ],
    variables: [
      { name: 'before', expression: statusOf('oldObject') },
      { name: 'after', expression: statusOf('object') },
    ],
    validations: [
      {
        expression: `request.userInfo.?extra[?'${NODE_NAME}'].orValue([]) == [request.name]`,
        message: 'an agent may write only the NodeReboot of the node that its token is bound to',
        reason: 'Forbidden',
      },
      {
        expression:
          "variables.before.all(key, key == 'agent' || key in variables.after) && " +
          "variables.after.all(key, key == 'agent' || (key in variables.before && variables.before[key] == variables.after[key]))",
        message: 'an agent may write only status.agent',
        reason: 'Forbidden',
      },
    ],
  };
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: AGENT_NAME, validationActions: ['Deny'] },
    },
  ];
}
