import nodes from '../nodes/jest.config.js';

// The controller runs from the bundle, outside the guest. The files take turns, since a sandbox has one bridge.
export default { ...nodes, globalSetup: '../e2e/support/build.js', maxWorkers: 1 };
