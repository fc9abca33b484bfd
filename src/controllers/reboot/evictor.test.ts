import { expect, it } from '@jest/globals';
import { podOf } from '../../../test/support/reboot-facts.js';
import { ApiError } from '../../kube/api-error.js';
import { Evictor } from './evictor.js';

const withCause = (status: number, reason: string, message?: string) =>
  new ApiError(status, { details: { causes: [{ reason, message }] } });
const budget = withCause(429, 'DisruptionBudget', 'The disruption budget db needs 1 healthy pods');

function evictorThatGets(error: Error) {
  const world = { now: 0, calls: [] as number[] };
  const evict = async () => {
    world.calls.push(world.now);
    throw error;
  };
  return { world, evictor: new Evictor({ evict }, { now: () => world.now }) };
}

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
  { name: 'throttling', error: new ApiError(429), want: 'Eviction' },
  { name: 'a missing right', error: new ApiError(403), want: 'Eviction' },
  { name: 'no reply', error: new Error('socket hang up'), want: 'Eviction' },
])('$name is shown as $want', async ({ error, want }) => {
  const { evictor } = evictorThatGets(error);
  await evictor.evict('a', [podOf('db')], -1);
  expect(evictor.refusals('a').get('uid-db')?.reason).toBe(want);
});

it('pauses for longer and longer between refused evictions', async () => {
  const { world, evictor } = evictorThatGets(budget);
  while (world.now < 20_000) world.now = await evictor.evict('a', [podOf('db')], -1);
  expect(world.calls).toEqual([0, 500, 1500, 3500, 7500, 12_500, 17_500]);
});
