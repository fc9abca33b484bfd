import { isPaused } from '../../api/policy-state.js';
import { findZone } from '../../decisions/calendar/zone.js';
import { periodData, periodsFrom } from '../../insight/windows.js';
import { systemClock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { isDataFormat, printData, warn } from '../output.js';
import { Screen } from '../terminal/screen.js';
import { readPolicy } from '../validate/read-policy.js';
import type { WindowsFlags } from './command.js';
import { parseStart, periodTable } from './periods.js';

export async function runWindows(file: string, { from, count, policyName, output }: WindowsFlags): Promise<void> {
  const { object, policy } = await readPolicy(file, policyName);
  const [calendar, zone] = [policy.calendar, findZone(policy.spec.schedule.timeZone)];
  if (!calendar || !zone) throw new Error('a policy with no faults has no calendar');
  const start =
    from === undefined || from === 'now' ? Math.floor(systemClock.now() / SECOND) * SECOND : parseStart(from, zone);
  const periods = periodsFrom(calendar, start, count);
  if (isPaused(object)) warn('the policy is paused, so nothing starts in these periods');
  if (isDataFormat(output)) await printData(periods.map(periodData), output);
  else new Screen().print(periodTable(periods, zone, output === 'wide'));
}
