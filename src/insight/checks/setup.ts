import { defineCheck, type Finding } from './check.js';

/** A cluster may use either half alone, but with neither it would pass every other check. */
export const setupCheck = defineCheck({
  subject: 'setup',
  needs: ['policies', 'templates'],
  find({ policies, templates }): Finding[] {
    if (policies.length > 0 || templates.length > 0) return [];
    const message = 'There is no policy and no template, so nothing is covered.';
    const advice = 'Create a RebootPolicy, a FenceAgentsRemediationTemplate, or both.';
    return [{ severity: 'Fault', reason: 'NothingSetUp', message, advice, names: [] }];
  },
});
