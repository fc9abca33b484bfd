import type { RebootPolicy } from '../../api/reboot-policy.js';
import { type CompiledPolicy, compilePolicy } from '../../decisions/reboot/policy.js';
import { UserError } from '../../utils/errors.js';
import { choosePolicy } from '../choose-policy.js';
import { checkObject } from './check-object.js';
import { faultLine, locateFaults } from './report.js';

/** The one policy in a file, or the one named. Throws if anything but its name is at fault. */
export async function readPolicy(
  file: string,
  name?: string,
): Promise<{ object: RebootPolicy; policy: CompiledPolicy }> {
  const manifest = await choosePolicy(file, name);
  const { faults, sound } = await checkObject(manifest.value);
  const [first, ...others] = locateFaults(
    manifest,
    faults.filter(({ path }) => path !== 'metadata.name'),
  );
  if (first) {
    throw new UserError(
      faultLine(first) + (others.length > 0 ? ` ("rekindle validate" shows ${others.length} more)` : ''),
    );
  }
  const object = sound as RebootPolicy;
  return { object, policy: compilePolicy(object) };
}
