import { availableParallelism } from 'node:os';

export const typescript = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      { useESM: true, tsconfig: { module: 'esnext', target: 'es2023', isolatedModules: true, esModuleInterop: true } },
    ],
  },
};

/** These wait out long timers, kill the controller after every write, or start dozens of programs. Only `--all` runs them. */
const slow = [
  'demo',
  'device-checks-large',
  'drain',
  'drain-surge',
  'etcd-restore',
  'fence-drill',
  'fencing-faults',
  'fencing-identity',
  'fencing-lies',
  'fencing-power-back',
  'fencing-restarts',
  'health-ladder',
  'health-outages',
  'maintain',
  'reboot-cluster',
  'reboot-failures',
  'stages',
  'statefulset-release',
  'watchdog',
]
  .map((name) => `<rootDir>/test/e2e/${name}.test.ts`)
  .concat('<rootDir>/test/release/stored.test.ts');

const onTheLab = { ...typescript, globalSetup: '<rootDir>/test/e2e/support/build.js' };

export default {
  testTimeout: 180_000,
  // The end-to-end tests mostly wait, so there are more workers than cores. Each lab takes about 1 GiB.
  maxWorkers: Math.min(availableParallelism() + 2, 6),
  maxConcurrency: 10,
  testSequencer: '<rootDir>/scripts/slow-first.js',
  projects: [
    { ...typescript, displayName: 'unit', testMatch: ['<rootDir>/{src,scripts,test/rigs}/**/*.test.ts'] },
    {
      ...onTheLab,
      displayName: 'e2e',
      testMatch: ['<rootDir>/test/{e2e,release}/**/*.test.ts'],
      testPathIgnorePatterns: slow,
    },
    { ...onTheLab, displayName: 'slow', testMatch: slow },
  ],
};
