import { keyOf } from '../../utils/kube-object.js';
import { about, defineCheck } from './check.js';

/** Without the out-of-service taint, Kubernetes waits six minutes before it detaches a dead node's volumes. */
export const volumesCheck = defineCheck({
  subject: 'fenced volumes',
  needs: ['templates', 'version'],
  find({ templates, version: { hasOutOfServiceTaint } }) {
    if (templates.length === 0) return undefined;
    const slow = templates.filter(
      ({ spec }) =>
        !hasOutOfServiceTaint || (spec?.template.spec.remediationStrategy ?? 'ResourceDeletion') === 'ResourceDeletion',
    );
    return about(
      slow.map(({ metadata }) => keyOf(metadata)),
      {
        ...{
          severity: 'Warning',
          reason: 'VolumesStayAttached',
          message: 'Templates that leave volumes attached for six minutes',
        },
        advice: `${hasOutOfServiceTaint ? 'Set' : 'Upgrade to Kubernetes 1.26 or later, and set'} remediationStrategy: Automatic.`,
      },
    );
  },
});
