export interface AgentOption {
  /** Its present name on standard input, such as `username`. */
  readonly name: string;
  /** As people write it, such as `--username`. */
  readonly longOption: string;
  /** Its old names and its long option in the form of `plainName`, and its short option as in `-l`. */
  readonly aliases: readonly string[];
  readonly isFlag: boolean;
  readonly default?: string;
  /** Its value may hold line breaks. No option of a process may, since it reads one from each line. */
  readonly hasLines?: boolean;
  /** What a built-in driver finds wrong with a value. The answer never holds the value. */
  readonly problem?: (value: string) => string | undefined;
}

/** What an agent says about itself. */
export interface AgentMetadata {
  readonly options: readonly AgentOption[];
  readonly actions: readonly string[];
  /** It cuts the machine off from storage or the network, and does not switch its power. */
  readonly isFabric: boolean;
  /** What a built-in driver finds wrong with all of a device's options together, worded to follow its name. */
  readonly problem?: (options: Readonly<Record<string, string>>) => string | undefined;
  /** What it finds where it is installed. */
  readonly installation?: {
    /** The options, such as `telnet_path`, whose default names a program that is not there. */
    readonly missingPrograms: readonly string[];
    /** What is sent to the node's address does not reach it. */
    readonly isInPodNetwork: boolean;
  };
}

/** Undefined if no such agent is installed. Throws a `MetadataError` if it is no agent; any other error may be temporary. */
export type MetadataLookup = (agent: string) => Promise<AgentMetadata | undefined>;

export class MetadataError extends Error {}

/** `--power-wait` and `power_wait` are one name. */
export function plainName(key: string): string {
  return key.replace(/^--/, '').replaceAll('-', '_');
}
