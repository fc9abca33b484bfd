import { expect, it } from '@jest/globals';
import { at, nodeOf, NOON } from '../../test/support/reboot-facts.js';
import { healthOutlook } from './health.js';

const policy = (spec = {}, status = {}) => [
  { metadata: { name: 'hp' }, spec: { fenceTemplates: [{ name: 't' }], silence: { after: '60s' }, ...spec }, status },
];
const silent = { silence: { since: at(-20_000) }, waitingFor: { reason: 'Delay', message: 'Fenced after 1m' } };
const storm = { conditions: [{ type: 'Storm', status: 'True', message: 'A storm' }] };

it.each([
  {
    name: 'a healthy node',
    healthPolicies: policy(),
    want: 'HealthPolicy hp. It fences the node after 60s of silence',
  },
  {
    name: 'a silent node',
    healthPolicies: policy(),
    status: { health: silent },
    want: 'Fenced after 1m, which is in 40s',
  },
  {
    name: 'a dead node with no policy',
    healthPolicies: [],
    status: { downSince: at(0) },
    want: 'No HealthPolicy selects',
  },
  { name: 'a storm', healthPolicies: policy({}, storm), want: 'A storm' },
  { name: 'a pause', healthPolicies: policy({ paused: true }), want: 'Paused' },
  { name: 'no silence', healthPolicies: policy({ silence: undefined }), want: 'no spec.silence' },
  { name: 'no template', healthPolicies: policy({}, { uncoveredNodes: ['a'] }), want: 'No template' },
  { name: 'a planned reboot', healthPolicies: policy(), status: { work: {} }, want: 'being worked on' },
  { name: 'an ignored node', healthPolicies: policy(), labels: { 'rekindle.dev/ignore': 'true' }, want: 'left alone' },
])('says what will happen, for $name', ({ healthPolicies, status, labels, want }) => {
  expect(healthOutlook({ node: nodeOf('a', { labels }), record: { status }, healthPolicies }, NOON)).toContain(want);
});
