import { expect, it } from '@jest/globals';
import { moveLeadingFlags } from './leading-flags.js';

it.each([
  ['status -w', 'status -w'],
  ['--context prod status', 'status --context prod'],
  ['--kubeconfig=k --context prod fence check -n x', 'fence check --kubeconfig=k --context prod -n x'],
  ['--context prod hold - -- a', 'hold - --context prod -- a'],
  ['--contextual status', '--contextual status'],
  ['--context', '--context'],
])('reads "%s" as "%s"', (given, want) => {
  expect(moveLeadingFlags(given.split(' ')).join(' ')).toBe(want);
});
