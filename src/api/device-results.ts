/** What a check can find out about one node's device. */
export const DEVICE_RESULTS = [
  'On',
  'Off',
  'Unreachable',
  'LoginRefused',
  'Failed',
  'Misconfigured',
  'Unsupported',
  'Busy',
  'Armed',
  'Disarmed',
  'NotArmed',
  'NoWitness',
] as const;

/** Whether a device switches the machine of its node. */
export const IDENTITIES = ['Verified', 'WrongMachine', 'Unverified'] as const;
