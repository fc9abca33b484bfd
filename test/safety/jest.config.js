import { typescript } from '../../jest.config.js';

export default {
  ...typescript,
  rootDir: '..',
  testMatch: ['<rootDir>/{model,safety}/*.test.ts'],
  testTimeout: 1_800_000,
  maxWorkers: '100%',
  verbose: true,
};
