import type { FenceAction } from './fencing-spec.js';
import type { DeviceSpec, RemediationSpec } from './remediation.js';

const isAction = ([option]: readonly [string, unknown]): boolean => /^(-o|-*action)$/i.test(option);

/** What the spec says for this node. A Secret may hold the option instead. */
export function plainAction({ sharedparameters = {}, nodeparameters = {} }: DeviceSpec, node: string): FenceAction {
  const own = Object.entries(nodeparameters).flatMap((entry) =>
    isAction(entry) && Object.hasOwn(entry[1], node) ? entry[1][node] : [],
  );
  return (own[0] ?? Object.entries(sharedparameters).find(isAction)?.[1]) === 'off' ? 'off' : 'reboot';
}

function withoutAction<T extends DeviceSpec>(device: T): T {
  const others = <Value>(options: Readonly<Record<string, Value>> | undefined): Record<string, Value> | undefined =>
    options && Object.fromEntries(Object.entries(options).filter((entry) => !isAction(entry)));
  return {
    ...device,
    sharedparameters: others(device.sharedparameters),
    nodeparameters: others(device.nodeparameters),
  };
}

/** The fallbacks are left with no action of their own, so they follow the main device. */
export function withAction(spec: RemediationSpec, action: FenceAction): RemediationSpec {
  const main = withoutAction(spec);
  return {
    ...main,
    sharedparameters: action === 'off' ? { ...main.sharedparameters, '--action': action } : main.sharedparameters,
    fallbacks: spec.fallbacks?.map(({ devices }) => ({ devices: devices.map(withoutAction) })),
  };
}
