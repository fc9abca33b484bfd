import type { Policy } from '../../decisions/reboot/policy.js';
import { DAY } from '../../utils/duration.js';
import { rankedPolicies } from '../cluster-facts.js';
import { periodsFrom } from '../windows.js';
import { about, defineCheck } from './check.js';

const LONG_WAIT_DAYS = 45;
const PERIODS_JUDGED = 60;

type Trouble = 'Never' | 'TooShort' | 'Far';

function troubleOf({ calendar, spec, ms }: Policy, now: number): Trouble | undefined {
  if (!calendar) return undefined;
  const periods = periodsFrom(calendar, now, PERIODS_JUDGED);
  const [first] = periods;
  if (!first) return 'Never';
  // The window is checked again before the order, so the pauses on the way there must fit into it.
  const pausesMs = spec.schedule.onClose === 'Finish' ? 0 : ms.drainDelay + ms.rebootDelay;
  if (periods.every(({ start, end }) => end - start <= pausesMs)) return 'TooShort';
  return first.start > now + LONG_WAIT_DAYS * DAY ? 'Far' : undefined;
}

export const windowsCheck = defineCheck({
  subject: 'windows',
  needs: ['policies'],
  find({ policies }, now) {
    if (policies.length === 0) return undefined;
    const judged = rankedPolicies(policies).map((policy) => ({ name: policy.name, trouble: troubleOf(policy, now) }));
    const having = (wanted: Trouble): string[] =>
      judged.flatMap(({ name, trouble }) => (trouble === wanted ? name : []));
    return [
      ...about(having('Never'), {
        ...{ severity: 'Fault', reason: 'WindowNeverOpens', message: 'Policies whose window never opens' },
        advice: 'Add a window to spec.schedule, or end its freeze.',
      }),
      ...about(having('TooShort'), {
        ...{ severity: 'Fault', reason: 'WindowTooShort', message: 'Policies whose windows are too short' },
        advice: 'Make them longer than drain.delay and rebootDelay together.',
      }),
      ...about(having('Far'), {
        ...{
          severity: 'Warning',
          reason: 'WindowFarOff',
          message: `Policies with no window in ${LONG_WAIT_DAYS} days`,
        },
        advice: 'Patches wait that long. Check their freezes and windows.',
      }),
    ];
  },
});
