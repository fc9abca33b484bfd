function failuresOf({ report, succeeded }) {
  const { numFailedTests = 0, testResults = [] } = report ?? {};
  const brokenFiles = testResults.filter(
    (file) => file.status === 'failed' && file.assertionResults.every(({ status }) => status !== 'failed'),
  );
  return Math.max(numFailedTests + brokenFiles.length, succeeded ? 0 : 1);
}

/** A check that fails counts as one failed test, and so does a test file that fails outside its tests. */
export function testSummary(failedChecks, ...jestRuns) {
  const total = (count) => jestRuns.reduce((sum, run) => sum + (count(run) ?? 0), 0);
  const failed = failedChecks + total(failuresOf);
  const pending = total(({ report }) => report?.numPendingTests);
  const skipped = pending > 0 ? `, ${pending} skipped` : '';
  const line = `${total(({ report }) => report?.numPassedTests)} passed, ${failed} failed${skipped}`;
  return { line, exitCode: failed > 0 ? 1 : 0 };
}
