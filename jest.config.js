import { availableParallelism, totalmem } from 'node:os';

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

export default {
  testTimeout: 180_000,
  // The end-to-end tests mostly wait, so there are more workers than cores. Each lab takes about 1 GiB.
  maxWorkers: Math.max(2, Math.min(availableParallelism() + 4, 8, Math.floor(totalmem() / 2 ** 31))),
  maxConcurrency: 10,
  testSequencer: '<rootDir>/scripts/slow-first.js',
  projects: [
    { ...typescript, displayName: 'unit', testMatch: ['<rootDir>/{src,scripts,test/rigs}/**/*.test.ts'] },
    {
      ...typescript,
      displayName: 'e2e',
      globalSetup: '<rootDir>/test/e2e/support/build.js',
      testMatch: ['<rootDir>/test/{e2e,release}/**/*.test.ts'],
    },
  ],
};
