import { describe, expect, it } from '@jest/globals';
import { importNhc } from './import-nhc.js';

const FAR = { kind: 'FenceAgentsRemediationTemplate', namespace: 'ns', name: 'bmcs' };
const OTHER = { kind: 'SelfNodeRemediationTemplate', namespace: 'ns', name: 'self' };

function imported(spec = {}, more = {}, template = undefined) {
  const base = { selector: { matchLabels: { pool: 'a' } }, maxUnhealthy: 1, remediationTemplate: FAR };
  const check = { kind: 'NodeHealthCheck', metadata: { name: 'workers' }, spec: { ...base, ...spec }, ...more };
  const { policies, findings } = importNhc([{ kind: 'Secret' }, check], template);
  return { spec: policies[0]?.spec, warnings: [...findings.warnings].join('\n'), errors: [...findings.errors] };
}

describe('a NodeHealthCheck', () => {
  it('with its defaults waits as long as before', () => {
    expect(imported()).toMatchObject({
      spec: {
        ...{ nodeSelector: { matchLabels: { pool: 'a' } }, fenceTemplates: [{ namespace: 'ns', name: 'bmcs' }] },
        silence: { after: '5m50s' },
        conditions: [{ type: 'Ready', status: 'False', for: '300s', repairs: [{ type: 'Fence' }] }],
      },
      errors: [],
    });
  });

  const min = (minHealthy: unknown) => ({ maxUnhealthy: undefined, minHealthy });
  it.each([
    { spec: { maxUnhealthy: '30%' }, want: { maxUnhealthy: '30%' } },
    { spec: { maxUnhealthy: '2' }, want: { maxUnhealthy: 2 } },
    { spec: { maxUnhealthy: '0%' }, want: { maxUnhealthy: undefined, paused: true }, warns: 'maxUnhealthy' },
    { spec: min('51%'), want: { maxUnhealthy: '49%' }, warns: 'minHealthy' },
    { spec: min('100%'), want: { paused: true }, warns: 'minHealthy' },
    { spec: min(7), more: { status: { observedNodes: 10 } }, want: { maxUnhealthy: 3 }, warns: 'minHealthy' },
    { spec: min(7), want: { maxUnhealthy: undefined }, warns: 'minHealthy' },
    { spec: { stormCooldownDuration: '1m' }, want: { coolDown: '1m' } },
    { spec: { pauseRequests: ['upgrade'] }, want: { paused: true }, warns: 'pauseRequests' },
    { spec: { healthyDelay: '-1s' }, want: {}, warns: 'healthyDelay' },
    { spec: { newField: 1 }, want: {}, warns: 'newField' },
    {
      spec: { unhealthyConditions: [{ type: 'Ready', status: 'Unknown', duration: '0s' }] },
      want: { silence: { after: '50s' }, conditions: undefined },
    },
    {
      spec: {
        remediationTemplate: undefined,
        escalatingRemediations: [{ ...FAR, name: 'pdu' }, OTHER, FAR].map((remediationTemplate, index) => ({
          remediationTemplate,
          order: -index,
        })),
      },
      want: { fenceTemplates: [{ name: 'bmcs' }, { name: 'pdu' }] },
      warns: 'escalatingRemediations: SelfNodeRemediationTemplate self is left out',
    },
  ])('with $spec', ({ spec, more, want, warns = '' }) => {
    expect(imported(spec, more)).toMatchObject({
      spec: want,
      errors: [],
      warnings: expect.stringContaining(`workers: spec.${warns}`),
    });
  });

  it.each([
    { spec: { selector: undefined }, want: 'spec.selector' },
    { spec: { selector: { matchLabel: { pool: 'a' } } }, want: 'spec.selector' },
    { spec: { unhealthyConditions: [{ type: 'Ready', status: 'False', duration: '5 min' }] }, want: 'duration' },
    { spec: { unhealthyConditions: [{ type: 'Ready', status: 'True', duration: '5m' }] }, want: 'would not be valid' },
    { spec: { remediationTemplate: OTHER }, want: '--template' },
  ])('is refused with $spec', ({ spec, want }) => {
    expect(imported(spec).errors).toEqual([expect.stringContaining(want)]);
  });

  it('that does not fence takes the template that is given', () => {
    expect(imported({ remediationTemplate: OTHER }, {}, { name: 'own' })).toMatchObject({
      spec: { fenceTemplates: [{ name: 'own' }] },
      errors: [],
    });
  });
});
