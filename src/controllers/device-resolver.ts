import { secrets } from '../api/builtin.js';
import { describeFaults } from '../api/fault.js';
import { type FenceAction, fieldOfDevice, levelsOf, type PlacedDevice } from '../api/fencing-spec.js';
import { DEFAULT_SHARED_SECRET } from '../api/fencing-vocabulary.js';
import type { RemediationSpec } from '../api/remediation.js';
import type { PinnedDevice } from '../api/remediation-status.js';
import { WATCHDOG_AGENT } from '../api/watchdog-vocabulary.js';
import type { Wait } from '../decisions/fencing/state.js';
import { type Device, pinDevice, type Refusal, resolveDevice, type Target } from '../fence/device.js';
import type { FenceDriver } from '../fence/driver.js';
import type { SecretData } from '../fence/option-sources.js';
import { findAgent } from '../fence/spec-check.js';
import type { KubeApi } from '../kube/api.js';
import { hasStatus } from '../kube/api-error.js';
import { messageOf } from '../utils/errors.js';
import { keyOf } from '../utils/kube-object.js';
import type { SharedReads } from '../utils/shared-reads.js';

/** What fences and device checks have in common. They share one driver, which lets a fence go first. */
export interface DeviceSettings {
  readonly driver: FenceDriver;
  /** From `--allow-fence-option`. */
  readonly allowedOptions: readonly string[];
}

/** A device cannot be used: for now, or as it is set up. */
export type Obstacle = Refusal | { readonly wait: Wait };

export function isObstacle(result: object): result is Obstacle {
  return 'faults' in result || 'wait' in result;
}

export function describeObstacle(obstacle: Obstacle): string {
  return 'wait' in obstacle ? obstacle.wait.message : describeFaults(obstacle.faults, 10);
}

interface ResolverScope {
  readonly api: KubeApi;
  readonly settings: DeviceSettings;
  readonly spec: RemediationSpec | undefined;
  /** That of the remediation or template, where its Secrets are. */
  readonly namespace: string;
  readonly ownNamespace: string;
  /** For resolvers that often run at the same time. */
  readonly secretReads?: SharedReads<SecretReading>;
}

export type SecretReading = { readonly data?: SecretData } | { readonly wait: Wait };

/** Turns a spec into devices. It reads each Secret once, so make a new one for each attempt. */
export class DeviceResolver {
  readonly #scope: ResolverScope;
  readonly #secrets = new Map<string, Promise<SecretReading>>();

  constructor(scope: ResolverScope) {
    this.#scope = scope;
  }

  async pin(placed: PlacedDevice, nodeName: string): Promise<PinnedDevice | Obstacle> {
    const target = await this.#target(placed.path, placed.device.agent, nodeName);
    if (isObstacle(target)) return target;
    const { spec } = this.#scope;
    const pinned = pinDevice(placed, target, { spec });
    if (!('faults' in pinned && pinned.isShared)) return pinned;
    // The shared Secret may yet tell the nodes apart.
    const shared = await this.#sharedSecret(placed.path, placed.device.sharedSecretName || undefined);
    return 'wait' in shared ? pinned : pinDevice(placed, target, { spec, sharedSecret: shared.data });
  }

  /** `mainAction` is what a fallback without an action of its own does. */
  async resolve(pinned: PinnedDevice, nodeName: string, mainAction?: FenceAction): Promise<Device | Obstacle> {
    const { spec } = this.#scope;
    const [target, shared, own] = await Promise.all([
      this.#target(pinned.path, pinned.agent, nodeName),
      // The default Secret holds the logins of BMCs, and a watchdog takes none.
      pinned.agent === WATCHDOG_AGENT
        ? this.#secret(undefined)
        : this.#sharedSecret(pinned.path, pinned.sharedSecretName),
      this.#secret(pinned.nodeSecretName),
    ]);
    if (isObstacle(target)) return target;
    if ('wait' in shared) return shared;
    if ('wait' in own) return own;
    const placed = spec && levelsOf(spec).flatMap((level) => level.filter(({ path }) => path === pinned.path));
    const sources = { spec: placed?.[0]?.device, sharedSecret: shared.data, nodeSecret: own.data };
    return resolveDevice(pinned, { ...sources, defaultAction: mainAction }, target);
  }

  async #target(path: string, agent: string, nodeName: string): Promise<Target | Obstacle> {
    const { driver, allowedOptions } = this.#scope.settings;
    try {
      const metadata = await findAgent(agent, driver.metadata);
      if (typeof metadata !== 'string') return { agent, metadata, allowedOptions, nodeName };
      return { faults: [{ path: `${fieldOfDevice(path)}.agent`, message: metadata }] };
    } catch (error) {
      return {
        wait: { reason: 'AgentUnavailable', message: `Cannot ask ${agent} for its options: ${messageOf(error)}` },
      };
    }
  }

  #sharedSecret(path: string, name: string | undefined): Promise<SecretReading> {
    return path === '' && name === undefined ? this.#defaultSecret() : this.#secret(name);
  }

  /** Nobody named it, so in a namespace that we may not read it is taken to be absent. */
  async #defaultSecret(): Promise<SecretReading> {
    const reading = await this.#secret(DEFAULT_SHARED_SECRET);
    return 'wait' in reading ? {} : reading;
  }

  #secret(name: string | undefined): Promise<SecretReading> {
    if (name === undefined) return Promise.resolve({});
    const { namespace, secretReads } = this.#scope;
    const read = (): Promise<SecretReading> => this.#readSecret(name);
    const reading = this.#secrets.get(name) ?? secretReads?.read(keyOf({ namespace, name }), read) ?? read();
    this.#secrets.set(name, reading);
    return reading;
  }

  async #readSecret(name: string): Promise<SecretReading> {
    const { api, namespace, ownNamespace } = this.#scope;
    const ref = { namespace, name };
    const unavailable = (why: string): SecretReading => ({
      wait: { reason: 'SecretUnavailable', message: `Secret ${keyOf(ref)} ${why}` },
    });
    try {
      const secret = await api.get(secrets, ref);
      // Old objects name the default Secret whether or not it exists.
      return secret || name === DEFAULT_SHARED_SECRET
        ? { data: secret?.data }
        : unavailable('does not exist. Create it.');
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      return unavailable(
        `may not be read by the controller. Give it that right, or move the Secret and this object to the namespace ${ownNamespace}.`,
      );
    }
  }
}
