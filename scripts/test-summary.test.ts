import { expect, it } from '@jest/globals';
import { testSummary } from './test-summary.js';

const file = (status: string, ...tests: string[]) => ({
  status,
  assertionResults: tests.map((status) => ({ status })),
});

it.each([
  { name: 'all is well', checks: 0, report: { numPassedTests: 3 }, succeeded: true, line: '3 passed, 0 failed' },
  {
    name: 'a test is skipped',
    checks: 0,
    report: { numPassedTests: 3, numPendingTests: 1 },
    succeeded: true,
    line: '3 passed, 0 failed, 1 skipped',
  },
  { name: 'the linter fails', checks: 1, report: { numPassedTests: 3 }, succeeded: true, line: '3 passed, 1 failed' },
  {
    name: 'one test fails and another file does not load',
    checks: 0,
    report: { numPassedTests: 1, numFailedTests: 1, testResults: [file('failed', 'passed', 'failed'), file('failed')] },
    succeeded: false,
    line: '1 passed, 2 failed',
  },
  { name: 'jest dies without a report', checks: 0, report: undefined, succeeded: false, line: '0 passed, 1 failed' },
])('sums up a run in which $name', ({ checks, report, succeeded, line }) => {
  expect(testSummary(checks, { report, succeeded })).toEqual({ line, exitCode: line.includes(' 0 failed') ? 0 : 1 });
});

it('adds up several suites, and counts one that never started', () => {
  const passing = { succeeded: true, report: { numPassedTests: 2 } };
  expect(testSummary(0, passing, { succeeded: false }, passing)).toEqual({ line: '4 passed, 1 failed', exitCode: 1 });
});
