import type { Requirement, Selector } from './selector.js';

/** What a selector allows for one label. */
interface Allowed {
  readonly absent: boolean;
  /** Unset: any value that is not in `except`. */
  readonly only?: ReadonlySet<string>;
  readonly except: ReadonlySet<string>;
}

/** The labels that a `nodeSelector` matches, in a form that can be compared. */
type Reach = ReadonlyMap<string, Allowed>;

const ANYTHING: Allowed = { absent: true, except: new Set() };

function allows({ only, except }: Allowed, value: string): boolean {
  return (only?.has(value) ?? true) && !except.has(value);
}

function allowedBy(requirements: readonly Requirement[]): Allowed {
  const except = new Set(requirements.flatMap(({ operator, values }) => (operator === 'NotIn' ? values : [])));
  const absent = requirements.every(({ operator }) => operator === 'NotIn' || operator === 'DoesNotExist');
  let allowed: Allowed = { absent, except };
  for (const { operator, values } of requirements) {
    if (operator !== 'In' && operator !== 'DoesNotExist') continue;
    allowed = { ...allowed, only: new Set(values.filter((value) => allows(allowed, value))) };
  }
  return allowed;
}

export function reachOf(selector: Selector): Reach {
  const byKey = new Map<string, Requirement[]>(selector.map(({ key }) => [key, []]));
  for (const requirement of selector) byKey.get(requirement.key)?.push(requirement);
  return new Map([...byKey].map(([key, requirements]) => [key, allowedBy(requirements)]));
}

export function matchesNothing(reach: Reach): boolean {
  return [...reach.values()].some(({ absent, only }) => !absent && only?.size === 0);
}

function isWithin(inner: Allowed, outer: Allowed): boolean {
  if (inner.absent && !outer.absent) return false;
  if (inner.only) return [...inner.only].every((value) => allows(outer, value));
  return !outer.only && [...outer.except].every((value) => inner.except.has(value));
}

/** Whether `outer` matches all that `inner` does, in any cluster. */
export function covers(outer: Reach, inner: Reach): boolean {
  return matchesNothing(inner) || [...outer].every(([key, allowed]) => isWithin(inner.get(key) ?? ANYTHING, allowed));
}
