/** A check that fails counts as one failed test, and so does a test file that fails outside its tests. */
export function testSummary(failedChecks, jest) {
  const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0, testResults = [] } = jest?.report ?? {};
  const brokenFiles = testResults.filter(
    (file) => file.status === 'failed' && file.assertionResults.every(({ status }) => status !== 'failed'),
  );
  const failedInJest = Math.max(numFailedTests + brokenFiles.length, jest?.succeeded === false ? 1 : 0);
  const failed = failedChecks + failedInJest;
  const skipped = numPendingTests > 0 ? `, ${numPendingTests} skipped` : '';
  return { line: `${numPassedTests} passed, ${failed} failed${skipped}`, exitCode: failed > 0 ? 1 : 0 };
}
