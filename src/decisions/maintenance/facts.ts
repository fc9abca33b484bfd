import type { Node } from '../../api/builtin.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import type { NodeRebootStatus } from '../../api/node-reboot.js';

/** All that decides the requests for one node name. */
export interface Facts {
  readonly requests: readonly MaintenanceRequest[];
  readonly node?: Node;
  /** Of that Node's NodeReboot. Unset while it has none. */
  readonly status?: NodeRebootStatus;
  /** The Node and the NodeReboot have just been read from the API server. */
  readonly isLive: boolean;
  /** Why the requests could not be passed on to the NodeReboot. */
  readonly problem?: string;
}
