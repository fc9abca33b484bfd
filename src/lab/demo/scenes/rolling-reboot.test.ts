import { expect, it } from '@jest/globals';
import { ensureOrderlyRollout } from './rolling-reboot.js';

const pods = new Map([
  ['web-1', 'a'],
  ['web-2', 'b'],
  ['web-3', 'c'],
]);

function replay(story: string) {
  const sightings = story.split(', ').map((step) => {
    const [what, node, pod] = step.split(' ');
    return { what, node, pod, at: 0 };
  });
  return () => ensureOrderlyRollout(sightings, pods);
}

it('accepts one node after another', () => {
  const first = 'cordoned a, pod-gone a web-1, pod-ready c web-4, reboot-command a, uncordoned a';
  expect(replay(`${first}, cordoned b, pod-gone b web-2, reboot-command b`)).not.toThrow();
});

it.each([
  { story: 'cordoned a, cordoned b', fault: 'b was cordoned together with a' },
  { story: 'pod-gone a web-1, reboot-command a', fault: 'a was rebooted without a cordon' },
  { story: 'cordoned a, reboot-command a', fault: 'a was rebooted with pods on it' },
  { story: 'pod-gone a web-1, pod-gone b web-2', fault: 'the PodDisruptionBudget of web was broken' },
])('notices that $fault', ({ story, fault }) => {
  expect(replay(story)).toThrow(fault);
});
