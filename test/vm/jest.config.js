import nodes from '../nodes/jest.config.js';

// The controller runs from the bundle, outside the guest.
export default { ...nodes, globalSetup: '../e2e/support/build.js' };
