import type { Fault } from '../../../api/fault.js';
import type { RebootPolicySpec } from '../../../api/reboot-policy.js';
import { parseDuration } from '../../../utils/duration.js';

/** One entry of `after`. */
export interface Link {
  readonly policy: string;
  readonly soakMs: number;
}

interface Linked {
  readonly name: string;
  readonly after: readonly Link[];
}

export function compileLinks({ after = [] }: RebootPolicySpec, faults: Fault[]): Link[] {
  return after.map(({ policy, soak }, index) => {
    const path = `spec.after[${index}]`;
    const soakMs = parseDuration(soak);
    if (soakMs === undefined) faults.push({ path: `${path}.soak`, message: 'is longer than a duration can be' });
    if (after.findIndex((other) => other.policy === policy) < index)
      faults.push({ path: `${path}.policy`, message: `names ${policy} a second time` });
    return { policy, soakMs: soakMs ?? 0 };
  });
}

/** `first` and every policy that it waits for, nearest first, each with the way to it. */
export function waysFrom(first: string, policies: ReadonlyMap<string, Pick<Linked, 'after'>>): Map<string, string[]> {
  const ways = new Map([[first, [first]]]);
  for (const [name, way] of ways) {
    for (const { policy } of policies.get(name)?.after ?? []) if (!ways.has(policy)) ways.set(policy, [...way, policy]);
  }
  return ways;
}

/** The entries of a policy's `after` that lead back to it. */
export function circleFaults({ name, after }: Linked, policies: ReadonlyMap<string, Linked> = new Map()): Fault[] {
  return after.flatMap(({ policy }, index) => {
    const way = waysFrom(policy, policies).get(name);
    if (!way) return [];
    const message = `makes a circle (${[name, ...way].join(' after ')}), in which nobody can go first. Remove one link`;
    return { path: `spec.after[${index}].policy`, message };
  });
}

/** The entries of a policy's `after` that name none of these policies. */
export function unknownLinks({ after }: Linked, known: readonly Pick<Linked, 'name'>[]): (Link & { index: number })[] {
  return after.flatMap((link, index) => (known.some(({ name }) => name === link.policy) ? [] : { ...link, index }));
}

/** A policy comes after those that it waits for. */
export function byStage(policies: readonly Linked[]): (a: Pick<Linked, 'name'>, b: Pick<Linked, 'name'>) => number {
  const byName = new Map(policies.map((policy) => [policy.name, policy]));
  return (a, b) => waysFrom(a.name, byName).size - waysFrom(b.name, byName).size;
}

/** Adds what follows from the policies taken together: circles, and whose nodes are canaries. */
export function withLinks<P extends Linked & { readonly faults: readonly Fault[] }>(
  policies: readonly P[],
): (P & { readonly longestSoakMs?: number })[] {
  const byName = new Map(policies.map((policy) => [policy.name, policy]));
  const soaks = new Map<string, number>();
  for (const { policy, soakMs } of policies.flatMap(({ after }) => after))
    soaks.set(policy, Math.max(soakMs, soaks.get(policy) ?? 0));
  return policies.map((policy) => ({
    ...policy,
    faults: [...policy.faults, ...circleFaults(policy, byName)],
    longestSoakMs: soaks.get(policy.name),
  }));
}
