import type { z } from 'zod';
import type { Fault } from '../api/fault.js';

/**
 * A policy's spec with its defaults, less the fields at fault. A faulty policy must still select its nodes, or a laxer
 * one would get them.
 */
export function parseSoundFields<Spec>(schema: z.ZodType<Spec>, raw: object): { spec: Spec; faults: Fault[] } {
  const parsed = schema.safeParse(raw);
  if (parsed.success) return { spec: parsed.data, faults: [] };
  const { issues } = parsed.error;
  const faults = issues.map(({ path, message }) => ({
    path: `spec${path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('')}`,
    message,
  }));
  const atFault = new Set(issues.map(({ path }) => path[0]));
  const sound = Object.entries(atFault.has(undefined) ? {} : raw).filter(([field]) => !atFault.has(field));
  return { spec: schema.parse(Object.fromEntries(sound)), faults };
}
