import { AGENT_NAME } from '../../api/install.js';
import { defineCheck, type Finding } from './check.js';

const message = 'With no admission policy, the agent of one node can reboot the others.';

export const admissionCheck = defineCheck({
  subject: 'admission policy',
  needs: ['records', 'version', 'admissionPolicies', 'admissionBindings'],
  find({ records, version, admissionPolicies, admissionBindings }): Finding[] | undefined {
    if (!records.some(({ status }) => status?.agent)) return undefined;
    const isBound = admissionBindings.some(
      ({ spec }) => spec?.policyName === AGENT_NAME && spec.validationActions?.includes('Deny'),
    );
    if (isBound && admissionPolicies.length > 0) return [];
    const finding = { reason: 'NoAdmissionPolicy', message, names: [] };
    if (version.major === 1 && version.minor < 30)
      return [
        {
          ...finding,
          severity: 'Warning',
          advice: 'Upgrade to Kubernetes 1.30 or later, then install rekindle again.',
        },
      ];
    return [{ ...finding, severity: 'Fault', advice: 'Upgrade the Helm release, or apply config/admission.' }];
  },
});
