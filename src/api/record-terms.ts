export const RECORD_TYPES = ['Reboot', 'Apply', 'Fence', 'Maintenance', 'UnorderedBoot'] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

/** `Request` is also a MaintenanceRequest, and any remediation that the controller did not make. */
export const TRIGGERS = ['Due', 'Request', 'Repair', 'Drill', 'Escalation', 'PowerOn', 'Unknown'] as const;

/**
 * - `IgnoreSchedule`: windows and freezes did not count.
 * - `Force`: blockers did not count, and the drain was allowed to time out.
 * - `ForcedDrain`: the drain timed out, and the work went on with pods still on the node.
 * - `Promotion`: the node did not wait for the policies in `after`.
 * - `IgnoreStages`: the node was due, but a request took it past the policies in `after`.
 * - `ConfirmedOff`: a person's word took the place of the device's.
 */
export const OVERRIDES = [
  'IgnoreSchedule',
  'Force',
  'ForcedDrain',
  'Promotion',
  'IgnoreStages',
  'ConfirmedOff',
] as const;
export type Override = (typeof OVERRIDES)[number];

/** Kubernetes does not tell a controller who wrote an object. So all but the two policies are what the writer said. */
export const NAME_SOURCES = [
  'RebootPolicy',
  'HealthPolicy',
  'CommandLine',
  'Requester',
  'FieldManager',
  'Owner',
] as const;
export type NameSource = (typeof NAME_SOURCES)[number];

export const MAX_RECORDED_PODS = 30;
