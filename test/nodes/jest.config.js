import { typescript } from '../../jest.config.js';

export default { ...typescript, testTimeout: 900_000, maxWorkers: 1, verbose: true };
