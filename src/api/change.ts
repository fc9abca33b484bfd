// Apart from the schemas, so that the agent can use these without loading zod.

/** No rule covers `Other`. */
export const CHANGE_KINDS = ['File', 'Package', 'Unit', 'Other'] as const;
export const CHANGE_TYPES = ['Added', 'Modified', 'Removed'] as const;
export type ChangeType = (typeof CHANGE_TYPES)[number];

/** One difference between what a node runs and what it should run. */
export interface Change {
  readonly kind: (typeof CHANGE_KINDS)[number];
  /** An absolute path, the name of a package or unit, or for `Other` a description. */
  readonly name: string;
  readonly change: ChangeType;
}

export interface FileChange extends Change {
  /** For `Modified`: what differs. */
  readonly detail?: string;
}

export const REPORT_LIMITS = { text: 1024, id: 128, changes: 200, changeName: 512, allowedUnits: 64 } as const;
