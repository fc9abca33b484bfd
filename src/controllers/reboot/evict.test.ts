import { expect, it } from '@jest/globals';
import { podOf } from '../../../test/support/reboot-facts.js';
import { ApiError } from '../../kube/api-error.js';
import { evict } from './evict.js';

const withCause = (status: number, reason: string, message?: string) =>
  new ApiError(status, { details: { causes: [{ reason, message }] } });
const budget = withCause(429, 'DisruptionBudget', 'The disruption budget db needs 1 healthy pods');

it.each([
  { name: 'a pod that is gone', error: new ApiError(404), want: undefined },
  { name: 'a pod that was replaced', error: new ApiError(409), want: undefined },
  { name: 'a namespace that is going', error: withCause(403, 'NamespaceTerminating'), want: undefined },
  { name: 'a budget', error: budget, want: 'DisruptionBudget' },
  {
    name: 'two budgets',
    error: new ApiError(500, { message: 'This pod has more than one PodDisruptionBudget' }),
    want: 'DisruptionBudget',
  },
  {
    name: "an older KubeVirt's budget",
    error: withCause(
      429,
      'DisruptionBudget',
      'The disruption budget kubevirt-disruption-budget-x needs 1 healthy pods',
    ),
    want: 'Migration',
  },
  { name: 'throttling', error: new ApiError(429), want: 'Eviction' },
  { name: 'a missing right', error: new ApiError(403), want: 'Eviction' },
  { name: 'no reply', error: new Error('socket hang up'), want: 'Eviction' },
])('$name is shown as $want', async ({ error, want }) => {
  const ports = { api: { evict: () => Promise.reject(error) }, clock: { now: () => 0 } };
  const { answers } = await evict(ports, [podOf('db')], -1);
  expect(answers.map(({ uid, refusal }) => [uid, refusal?.reason])).toEqual([['uid-db', want]]);
});
