import { levelsOf } from '../../api/fencing-spec.js';
import { DEFAULT_NAMESPACE } from '../../api/install.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { WATCHDOG_AGENT } from '../../api/watchdog-vocabulary.js';
import { keyOf } from '../../utils/kube-object.js';
import { about, defineCheck } from './check.js';

/** A level works only if all its devices do. */
function needsWatchdog({ spec }: RemediationTemplate): boolean {
  const levels = spec && levelsOf(spec.template.spec);
  return levels?.every((level) => level.some(({ device }) => device.agent === WATCHDOG_AGENT)) ?? false;
}

/** The agent disarms its watchdog before a planned reboot, so the watchdog cannot reset a node whose reboot hangs. */
export const escalationCheck = defineCheck({
  subject: 'escalation',
  needs: ['policies', 'templates', 'leaders'],
  find({ policies, templates, leaders }) {
    if (!policies.some(({ spec }) => spec?.escalation)) return undefined;
    const namespace = leaders[0]?.metadata.namespace ?? DEFAULT_NAMESPACE;
    const unfit = new Set(templates.filter(needsWatchdog).map(({ metadata }) => keyOf(metadata)));
    const names = policies.flatMap(({ metadata, spec }) =>
      spec?.escalation && unfit.has(keyOf({ namespace, ...spec.escalation.fenceTemplate })) ? metadata.name : [],
    );
    return about(names, {
      ...{ severity: 'Warning', reason: 'EscalationByWatchdog', message: 'Policies that escalate only to a watchdog' },
      advice: 'A reboot disarms it. Add a BMC to the template, or remove the escalation.',
    });
  },
});
