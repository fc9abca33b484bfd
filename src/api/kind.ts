import type { z } from 'zod';
import type { Resource } from '../utils/kube-object.js';

interface PrinterColumn {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'boolean' | 'date';
  readonly jsonPath: string;
  /** 1: only with `-o wide`. */
  readonly priority?: number;
}

/** All that is needed to make a kind's CRD and its part of the field reference. */
export interface KindDefinition {
  readonly resource: Resource;
  readonly description: string;
  readonly shortNames?: readonly string[];
  /** An object with the members `spec` and `status`. */
  readonly schema: z.ZodObject;
  readonly columns: readonly PrinterColumn[];
}

/** For a printer column that shows one field of a condition. */
export function conditionPath(type: string, field: string): string {
  return `.status.conditions[?(@.type=="${type}")].${field}`;
}
