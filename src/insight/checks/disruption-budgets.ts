import { rankedPolicies } from '../cluster-facts.js';
import { type StrictBudget, strictBudgets } from '../drain-outlook.js';
import { about, defineCheck } from './check.js';

export const disruptionBudgetsCheck = defineCheck({
  subject: 'disruption budgets',
  needs: ['policies', 'disruptionBudgets'],
  find({ policies, disruptionBudgets }) {
    if (policies.length === 0) return undefined;
    const surges = rankedPolicies(policies).every(({ spec }) => spec.drain.surge);
    const mayGiveWay = ({ owner, surgeHelps }: StrictBudget): boolean => owner !== undefined || (surges && surgeHelps);
    const strict = strictBudgets(disruptionBudgets);
    return [
      ...about(
        strict.flatMap((each) => (mayGiveWay(each) ? [] : each.budget)),
        {
          ...{ severity: 'Fault', reason: 'BudgetNeverAllows', message: 'PodDisruptionBudgets that stop every drain' },
          advice: `Loosen them, add a replica, or for a Deployment set drain.surge${policies.length > 1 ? ' in every policy' : ''}.`,
        },
      ),
      ...about(
        strict.flatMap((each) => (mayGiveWay(each) ? each.budget : [])),
        {
          ...{ severity: 'Warning', reason: 'BudgetNeedsHelp', message: 'PodDisruptionBudgets with no room' },
          advice: 'Try one reboot, to see that their operator or drain.surge makes room.',
        },
      ),
    ];
  },
});
