import semver from 'semver';
import type { Fields } from './fields.js';
import type { Findings } from '../findings.js';
import type { KuredFlag } from './kured-flags.js';

export interface SecretKey {
  readonly name: string;
  readonly key: string;
}

/** One flag as it was given. */
export interface Argument {
  readonly flag: KuredFlag;
  readonly text: string;
  readonly origin: string;
}

/** One kured, whatever described it. */
export interface Installation {
  readonly args: readonly Argument[];
  /** Of the shape of a container: `env`, `envFrom` and `volumeMounts`. */
  readonly container: Fields;
  /** Of the shape of a pod's spec: `volumes`, `nodeSelector`, `affinity` and `tolerations`. */
  readonly pod: Fields;
  /** A version of kured, or a range that holds it. */
  readonly version?: string;
  readonly name?: string;
  readonly namespace?: string;
  /** Those of the DaemonSet, which carries the lock. */
  readonly annotations?: Fields;
  /** Of the shape of the chart's value `metrics`. */
  readonly metrics?: Fields;
  /** The chart tells kured where its DaemonSet is, with flags that `args` leaves out. */
  readonly isFromChart?: boolean;
  /** The chart mounts the sentinel's folder at `/sentinel`, and has the host's path in its values. */
  readonly mountsSentinel?: boolean;
  /** Variables that stand for a key of a Secret. */
  readonly secretVariables?: ReadonlyMap<string, SecretKey>;
}

export interface ImportContext {
  readonly findings: Findings;
  /** From `--var`. */
  readonly variables: ReadonlyMap<string, string>;
  readonly chartVersion?: string;
  /** In a cluster, `${NAME}` is text: whatever was to replace it has done so. */
  readonly isLive: boolean;
  /** Values files, in their order. */
  readonly looseValues: readonly Fields[];
  /** The keys of a ConfigMap or a Secret that came with the input. */
  dataOf(kind: string, name: string): ReadonlyMap<string, string> | undefined;
  /** Reports a source of settings that is not at hand. */
  missing(origin: string, what: string): void;
}

/** Undefined if the version is unknown, or is a range on both sides of the threshold. */
export function isAtLeast(version: string | undefined, threshold: string): boolean | undefined {
  if (!version || !semver.validRange(version)) return undefined;
  if (!semver.intersects(version, `>=${threshold}`)) return false;
  return semver.intersects(version, `<${threshold}`) ? undefined : true;
}

export function versionOfTag(tag: string | undefined): string | undefined {
  return /^v?(\d{1,3}\.\d{1,3}\.\d{1,3})/.exec(tag ?? '')?.[1];
}
