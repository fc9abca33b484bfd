import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installAndBuild, npm, readJson, root } from './steps.js';
import { testSummary } from './test-summary.js';

const REPORT = '.cache/jest.json';

const CHECKS = [
  ['Checking the generated files', ['run', '-s', 'generate', '--', '--check']],
  ['Linting', ['run', '-s', 'lint']],
  ['Checking types', ['run', '-s', 'typecheck']],
  ["Checking the lab's programs", ['run', '-s', 'install-lab']],
];

function runJest() {
  mkdirSync(join(root, '.cache'), { recursive: true });
  rmSync(join(root, REPORT), { force: true });
  const args = ['run', '-s', 'jest', '--', '--json', `--outputFile=${REPORT}`, ...process.argv.slice(2)];
  return { succeeded: npm('Running the tests', args), report: readJson(REPORT) };
}

const { line, exitCode } = installAndBuild()
  ? testSummary(CHECKS.filter(([title, args]) => !npm(title, args)).length, runJest())
  : testSummary(1);
console.log(line);
process.exitCode = exitCode;
