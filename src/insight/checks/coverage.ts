import { admissionCheck } from './admission.js';
import { agentsCheck } from './agents.js';
import { type Check, type Finding, SEVERITIES, type Sources } from './check.js';
import { controllerCheck } from './controller.js';
import { deadlinesCheck } from './deadlines.js';
import { disruptionBudgetsCheck } from './disruption-budgets.js';
import { escalationCheck } from './escalation.js';
import { fencingCheck } from './fencing.js';
import { healthCheck } from './health.js';
import { maintenanceCheck } from './maintenance.js';
import { policiesCheck } from './policies.js';
import { setupCheck } from './setup.js';
import { slotsCheck } from './slots.js';
import { stagesCheck } from './stages.js';
import { volumesCheck } from './volumes.js';
import { webhookCheck } from './webhook.js';
import { windowsCheck } from './windows.js';

const CHECKS: readonly Check[] = [
  controllerCheck,
  setupCheck,
  agentsCheck,
  policiesCheck,
  stagesCheck,
  windowsCheck,
  deadlinesCheck,
  slotsCheck,
  disruptionBudgetsCheck,
  fencingCheck,
  escalationCheck,
  healthCheck,
  maintenanceCheck,
  volumesCheck,
  admissionCheck,
  webhookCheck,
];

export interface ReadFailure {
  readonly cause: 'Forbidden' | 'NotInstalled' | 'Error';
  /** The resource, or with `Error` what went wrong. */
  readonly detail: string;
}

export interface Readings {
  readonly sources: Partial<Sources>;
  /** For each source that is missing. */
  readonly failures: Readonly<Partial<Record<keyof Sources, ReadFailure>>>;
}

/** What `-o json` prints, so its fields are public. */
export interface Coverage {
  /** False if there is a fault, or if anything could not be checked. */
  readonly ok: boolean;
  /** The most serious first. */
  readonly findings: readonly Finding[];
  readonly subjects: readonly { readonly name: string; readonly result: Finding['severity'] | 'Passed' | 'NotInUse' }[];
}

const UNREAD: Readonly<Record<ReadFailure['cause'], { readonly why: string; readonly advice: string }>> = {
  Forbidden: { why: 'you may not list', advice: 'Ask for the role rekindle-viewer of this release.' },
  NotInstalled: { why: 'the cluster does not know', advice: "Install rekindle's CRDs, or choose another --context." },
  Error: { why: 'a request failed:', advice: 'Try again when the API server is well.' },
};

/** One finding for each cause, since one missing right stops several checks. */
function unchecked(failures: Readings['failures']): Finding[] {
  return Object.entries(UNREAD).flatMap(([cause, { why, advice }]): Finding[] => {
    const names = [...new Set(Object.values(failures).flatMap((each) => (each.cause === cause ? each.detail : [])))];
    const stopped = CHECKS.filter(({ needs }) => needs.some((source) => failures[source]?.cause === cause));
    const message = `Could not check ${stopped.map(({ subject }) => subject).join(', ')}: ${why} ${names.join(', ')}.`;
    return stopped.length > 0 ? [{ severity: 'Unchecked', reason: cause, message, advice, names }] : [];
  });
}

export function coverage({ sources, failures }: Readings, now: number): Coverage {
  const made = CHECKS.map((check) => {
    const name = check.subject;
    if (check.needs.some((source) => !sources[source])) return { name, result: 'Unchecked', found: [] } as const;
    const found = check.find(sources as Sources, now);
    const worst = SEVERITIES.find((severity) => found?.some((finding) => finding.severity === severity));
    return { name, result: worst ?? (found ? 'Passed' : 'NotInUse'), found: found ?? [] } as const;
  });
  const findings = [...unchecked(failures), ...made.flatMap(({ found }) => found)];
  return {
    ok: made.every(({ result }) => result !== 'Fault' && result !== 'Unchecked'),
    findings: findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    subjects: made.map(({ name, result }) => ({ name, result })),
  };
}
