import { it } from '@jest/globals';

/**
 * An `it` for tests that build on each other. The first failure prints `describeState`. The cluster is then in no known
 * state, so the later steps fail at once instead of waiting for their time limits.
 */
export function stepsInOrder(describeState: () => Promise<string>) {
  let failed = false;
  return (title: string, body: () => Promise<void>) =>
    it(title, async () => {
      if (failed) throw new Error('an earlier step failed');
      await body().catch(async (error) => {
        failed = true;
        process.stderr.write(await describeState());
        throw error;
      });
    });
}
