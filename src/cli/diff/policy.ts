import { z } from 'zod';
import type { Fault } from '../../api/fault.js';
import { rebootPolicySpec } from '../../api/reboot-policy.js';
import type { Rule } from '../../api/rules.js';
import { ruleFaults } from '../../decisions/plan/plan.js';
import { type Manifest, ManifestError } from '../../utils/manifests.js';
import { fieldsOf, isRecord } from '../../utils/merge-patch.js';
import { choosePolicy } from '../choose-policy.js';

const policy = z.object({ spec: rebootPolicySpec.prefault({}) });

/** A misspelt `changes` would otherwise widen its rule without a word. */
function unknownFields(given: unknown, known: unknown, path: string): Fault[] {
  if (Array.isArray(given) && Array.isArray(known)) {
    return given.flatMap((item, index) => unknownFields(item, known[index], `${path}[${index}]`));
  }
  if (!isRecord(given) || !isRecord(known)) return [];
  return Object.entries(given).flatMap(([key, value]) =>
    Object.hasOwn(known, key)
      ? unknownFields(value, known[key], `${path}.${key}`)
      : [{ path: `${path}.${key}`, message: 'there is no such field' }],
  );
}

function rulesOf(manifest: Manifest): readonly Rule[] {
  const spec = fieldsOf(manifest.value).spec ?? {};
  const { data, error } = policy.safeParse({ spec });
  const [fault] = data
    ? [...unknownFields(spec, data.spec, 'spec'), ...ruleFaults(data.spec.rules)]
    : error.issues.map(({ path, message }) => ({ path: z.core.toDotPath(path), message }));
  if (fault) throw new ManifestError(manifest.file, manifest.lineOf(fault.path), `${fault.path}: ${fault.message}`);
  return data?.spec.rules ?? [];
}

export async function readRules(path: string, name: string | undefined): Promise<readonly Rule[]> {
  return rulesOf(await choosePolicy(path, name));
}
