import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installAndBuild, npm, readJson, root } from './steps.js';
import { testSummary } from './test-summary.js';

const REPORT = '.cache/jest.json';
/** The exit code of scripts/test-in-sandbox.ts on a machine without root or namespaces. */
const CANNOT_RUN_HERE = 77;

/** This test starts dozens of agents at once, so it runs alone. */
const REPLAY = 'test/release/stored';

const CHECKS = [
  ['Checking the generated files', ['run', '-s', 'generate', '--', '--check']],
  ['Linting', ['run', '-s', 'lint']],
  ['Checking types', ['run', '-s', 'typecheck']],
  ["Checking the lab's programs", ['run', '-s', 'install-lab']],
];

const SANDBOXED_SUITES = [
  ['Testing on real nodes', 'test:nodes'],
  ['Testing in a virtual machine', 'test:vm'],
];

/** `script` is one that passes its arguments on to jest. */
function runJest(title, script, args = []) {
  mkdirSync(join(root, '.cache'), { recursive: true });
  rmSync(join(root, REPORT), { force: true });
  const succeeded = npm(title, ['run', '-s', script, '--', '--json', `--outputFile=${REPORT}`, ...args]);
  return { succeeded, report: readJson(REPORT) };
}

/** Where a suite cannot run, its probe says why. */
function canRunHere(script) {
  const probe = spawnSync('npm', ['run', '-s', script, '--', '--probe'], { cwd: root, stdio: 'inherit' });
  return probe.status !== CANNOT_RUN_HERE;
}

/** `--all` runs every suite. Without it, the arguments go to jest. */
function runSuites(args) {
  if (args.length === 0) return [runJest('Running the tests', 'jest', ['--ignoreProjects=slow'])];
  if (!args.includes('--all')) return [runJest('Running the tests', 'jest', args)];
  return [
    runJest('Running the tests', 'jest', ['--ignoreProjects=slow']),
    runJest('Running the slow tests', 'jest', ['--selectProjects=slow', `--testPathIgnorePatterns=${REPLAY}`]),
    runJest('Replaying what releases stored', 'jest', [REPLAY]),
    runJest('Searching for breaks of the safety rules', 'test:safety'),
    runJest('Testing the npm package', 'test:package'),
    ...SANDBOXED_SUITES.flatMap(([title, script]) => (canRunHere(script) ? [runJest(title, script)] : [])),
  ];
}

const { line, exitCode } = installAndBuild()
  ? testSummary(CHECKS.filter(([title, args]) => !npm(title, args)).length, ...runSuites(process.argv.slice(2)))
  : testSummary(1);
console.log(line);
process.exitCode = exitCode;
