import { expect, it } from '@jest/globals';
import { healthPolicyOf } from '../../../test/support/health-facts.js';

const condition = (more = {}) => ({ type: 'Sick', status: 'True', repairs: [{ type: 'Reboot' }], ...more });
const repair = (one: object) => ({ conditions: [condition({ repairs: [one] })] });

it.each([
  { spec: { silence: { after: '14s' } }, want: 'silence.after' },
  { spec: { silence: { after: '9999999999h' } }, want: 'silence.after' },
  { spec: { fenceTemplates: [] }, want: 'fenceTemplates' },
  { spec: { maxUnhealthy: 0 }, want: 'maxUnhealthy' },
  { spec: { topologyKey: 'a b' }, want: 'topologyKey' },
  { spec: { maxRepairs: { period: '0s' } }, want: 'maxRepairs.period' },
  { spec: { nodeSelector: { matchExpressions: [{ key: 'a', operator: 'In' }] } }, want: 'nodeSelector' },
  { spec: { conditions: [condition(), condition()] }, want: 'conditions[1]' },
  { spec: { conditions: [condition({ type: 'Ready' })] }, want: 'conditions[0].status' },
  { spec: { conditions: [condition({ type: 'DiskPressure', status: 'False' })] }, want: 'conditions[0].status' },
  { spec: { conditions: [condition({ type: 'Ready', status: 'Unknown' })] }, want: 'conditions[0].status' },
  { spec: { conditions: [condition({ repairs: Array(4).fill({ type: 'Reboot' }) })] }, want: 'conditions[0].repairs' },
  { spec: repair({ type: 'Restart' }), want: 'conditions[0].repairs[0].unit' },
  { spec: repair({ type: 'Restart', unit: '--force' }), want: 'conditions[0].repairs[0].unit' },
  { spec: repair({ type: 'Reboot', unit: 'crio' }), want: 'conditions[0].repairs[0].unit' },
  { spec: repair({ type: 'Reboot', timeout: '0s' }), want: 'conditions[0].repairs[0].timeout' },
])('names the field at fault in $spec', ({ spec, want }) => {
  expect(healthPolicyOf(spec).faults.map(({ path }) => path)).toEqual([`spec.${want}`]);
});
