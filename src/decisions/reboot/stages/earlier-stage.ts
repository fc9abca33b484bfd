/** What the canaries of one policy mean together. It is worked out once for all the nodes that wait for them. */
export interface EarlierStage {
  /** Why no node may follow, until somebody acts. */
  readonly problem?: string;
  /** A canary that is down or has failed. */
  readonly harmed?: string;
  readonly paused: boolean;
  readonly away: readonly string[];
  /** The longest due first. */
  readonly due: readonly { readonly name: string; readonly since: number; readonly isHeld?: boolean }[];
  /** In order of time. Of the canaries' finished work, all that fell due by `dueSince` had finished by `at`. */
  readonly finished: readonly { readonly dueSince: number; readonly at: number }[];
  /** No soak can have begun earlier. */
  readonly start: { readonly at: number; readonly setback?: string };
  readonly kernels: readonly string[];
  /** Those of the stages before it too. */
  readonly kernelsAhead?: readonly string[];
}

/** By the name of each policy that some `after` names, and that exists. */
export type EarlierStages = ReadonlyMap<string, EarlierStage>;
