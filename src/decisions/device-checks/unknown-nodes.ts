import { levelsOf } from '../../api/fencing-spec.js';
import type { RemediationSpec } from '../../api/remediation.js';
import { nearest } from '../../utils/nearest.js';
import { compareText, quoted } from '../../utils/text.js';

export interface UnknownNode {
  readonly name: string;
  /** The Node that was probably meant. */
  readonly nearest?: string;
}

/** Each hint compares a name with that of every Node. */
const MAX_HINTS = 10;

function hintFor(name: string, candidates: readonly string[]): string | undefined {
  const withoutDomain = (host: string): string | undefined => host.toLowerCase().split('.')[0];
  const isAddress = /^[\d.]+$/.test(name);
  const sameHost = isAddress ? undefined : candidates.find((node) => withoutDomain(node) === withoutDomain(name));
  return sameHost ?? nearest(name, candidates);
}

/** The node names in the spec, fallbacks included, that match no Node. */
export function unknownNodes(spec: RemediationSpec, nodeNames: readonly string[]): UnknownNode[] {
  const existing = new Set(nodeNames);
  const maps = levelsOf(spec)
    .flat()
    .flatMap(({ device }) => [...Object.values(device.nodeparameters ?? {}), device.nodeSecretNames ?? {}]);
  const mapOf = new Map(
    maps.flatMap((map) => Object.keys(map).flatMap((name) => (existing.has(name) ? [] : [[name, map] as const]))),
  );
  return [...mapOf]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, map], index) => {
      // A Node that has its own entry beside the unknown one is not what was meant.
      const candidates = index < MAX_HINTS ? nodeNames.filter((node) => !Object.hasOwn(map, node)) : [];
      return { name, nearest: hintFor(name, candidates) };
    });
}

export function describeUnknownNodes(unknown: readonly UnknownNode[], shown = 3): string {
  const names = unknown
    .slice(0, shown)
    .map(({ name, nearest: meant }) => quoted(name) + (meant ? ` (did you mean ${meant}?)` : ''));
  const more = unknown.length > shown ? ` and ${unknown.length - shown} more` : '';
  const advice = unknown.length > 1 ? 'Correct or remove those names' : 'Correct or remove that name';
  return `No Node is named ${names.join(', ')}${more}. ${advice} in the template.`;
}
