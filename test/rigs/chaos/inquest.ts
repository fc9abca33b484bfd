import { SECOND } from '../../../src/utils/duration.js';
import type { AuditedRequest } from '../../../src/lab/audit.js';
import { BMC_PASSWORD } from '../../../src/lab/machine/bmc.js';
import type { MachineEvent } from '../../../src/lab/machine/machine.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import type { Evidence, Outage, Violation } from '../safety/evidence.js';
import type { Rule } from '../safety/rule.js';
import type { Excuse } from '../safety/excuses.js';
import { History } from '../safety/history.js';
import { type Rules, watchRules } from '../safety/rules.js';
import { recordWrite, storedWrites } from './audited-changes.js';

/** What a machine did, and what was true of it then. */
export interface Sighting {
  readonly at: number;
  readonly machine: string;
  readonly event: MachineEvent;
  readonly bootId: string;
  readonly wasDue: boolean;
}

export interface Period {
  readonly from: number;
  readonly until: number;
}

interface Truth {
  readonly name: string;
  readonly outages: Outage[];
  readonly skewMs: 0;
  readonly missedRenewal: () => false;
  bootId: string;
  wasDue: boolean;
}

/** How old the controller's knowledge may be on a busy machine, when no fault has held it up. */
const REACTION_MS = 5 * SECOND;
/** How long after a fault its watches may take to catch up. */
const RECOVERY_MS = 20 * SECOND;

/** Replays a run from the API server's audit log and the machines' own records, under the simulation's checks. */
export class Inquest implements Evidence {
  readonly store = new History();
  readonly machines = new Map<string, Truth>();
  readonly maxSkewMs = 0;
  readonly violations: Violation[] = [];
  readonly excuses = new Map<Excuse, number>();
  readonly rules: Rules = watchRules(this, { password: BMC_PASSWORD, machineOf: (_, node) => node });
  now = 0;
  readonly #faults: readonly Period[];

  constructor(machines: readonly string[], faults: readonly Period[]) {
    this.#faults = faults;
    for (const name of machines) {
      this.machines.set(name, {
        name,
        outages: [],
        skewMs: 0,
        // The rules ask this only to excuse a release after a false sign of a fence. Nobody lies here, so none is excused.
        missedRenewal: () => false,
        bootId: '',
        wasDue: false,
      });
    }
  }

  violate(rule: Rule, message: string): void {
    this.violations.push({ rule, message: `at ${new Date(this.now).toISOString()}: ${message}` });
  }

  excuse(name: Excuse): void {
    this.excuses.set(name, (this.excuses.get(name) ?? 0) + 1);
  }

  replay(requests: readonly AuditedRequest[], sightings: readonly Sighting[]): void {
    for (const entry of [...storedWrites(requests), ...sightings].sort((a, b) => a.at - b.at)) {
      this.now = entry.at;
      if ('event' in entry) this.#see(entry);
      else recordWrite(this.store, entry, this.#knownSince());
    }
  }

  #knownSince(): number {
    const fault = this.#faults.find(({ from, until }) => from <= this.now && this.now <= until + RECOVERY_MS);
    return (fault?.from ?? this.now) - REACTION_MS;
  }

  #see({ machine: name, event, bootId, wasDue, at }: Sighting): void {
    const machine = this.machines.get(name);
    if (!machine) return;
    Object.assign(machine, { bootId, wasDue });
    if (event === 'reboot-command') {
      const orderId = this.store.get(nodeReboots, name)?.status?.agent?.claim?.orderId;
      this.rules.planned.commanding(machine, orderId, at);
      this.rules.audit.commanding(machine, orderId);
    }
    if (event === 'power-off' || event === 'power-on') this.#switch(machine, event);
  }

  /** Nobody but the operator touches the power. */
  #switch(machine: Truth, event: 'power-off' | 'power-on'): void {
    const { now, rules } = this;
    const record = rules.records.ofNode(machine.name).at(-1);
    const last = machine.outages.at(-1);
    const isOff = last?.kubeletBackAt === Infinity;
    const outage: Outage = isOff ? last : { from: now, kubeletBackAt: Infinity };
    if (!record) {
      this.violate('S2', `${machine.name} was switched without a remediation`);
    } else if (event === 'power-on') {
      // When the kubelet starts is not on record, so it is taken to start at once.
      outage.kubeletBackAt = now;
      outage.endedFor = record.node;
      rules.fencing.switchingOn(record);
    } else {
      rules.fencing.switchingOff(record, machine.name, { sentAt: now, readSince: this.#knownSince() });
      rules.fencing.reportedOff(record);
      if (isOff) return;
      machine.outages.push(outage);
      rules.fencing.tookPower(record, outage);
      rules.audit.tookPower(record);
    }
  }
}
