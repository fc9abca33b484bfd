import { afterAll, beforeAll, expect } from '@jest/globals';
import { Lab, type LabOptions } from '../../../src/lab/lab.js';

export { BMC_PASSWORD, IPMI_OPTIONS } from '../../../src/lab/machine/bmc.js';
export { budgetManifest, podManifest, workloadManifest } from '../../../src/lab/objects.js';
export { consistently } from '../../../src/lab/wait.js';

interface SharedLabOptions extends LabOptions {
  /** By default the tests fail if RBAC refused any request of a controller or an agent. */
  readonly allowForbidden?: boolean;
}

/** One lab for the file or `describe` block that calls this. It can be used from hooks and tests, not before. */
export function useLab({ allowForbidden = false, ...options }: SharedLabOptions = {}): Lab {
  let lab: Lab | undefined;
  beforeAll(async () => {
    lab = await Lab.start(options);
  }, 600_000);
  afterAll(async () => {
    try {
      if (lab && !allowForbidden) expect(lab.requests().filter(({ deniedByRbac }) => deniedByRbac)).toEqual([]);
    } finally {
      await lab?.stop();
    }
  });
  return new Proxy({} as Lab, {
    get(_target, member) {
      if (!lab) throw new Error('the lab has not started');
      const value = Reflect.get(lab, member);
      return typeof value === 'function' ? value.bind(lab) : value;
    },
  });
}
