import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { rebootPolicyKind } from '../../api/reboot-policy-kind.js';
import { InstalledAgents } from '../../fence/agents/installed.js';
import type { SpecCheckOptions } from '../../fence/spec-check.js';
import { counted } from '../../insight/wording.js';
import { systemClock } from '../../utils/clock.js';
import { UserError } from '../../utils/errors.js';
import { ManifestError } from '../../utils/manifests.js';
import { print, printData } from '../output.js';
import { readManifests } from '../read-manifests.js';
import { checkObject } from './check-object.js';
import type { ValidateFlags } from './command.js';
import { type PolicyManifest, policyWarnings } from './policy-warnings.js';
import { faultLine, type LocatedFault, locateFaults, warningLine } from './report.js';
import { stageFaults } from './stage-faults.js';

interface Report {
  checked: number;
  skipped: number;
  readonly faults: LocatedFault[];
  /** What is allowed, but hardly meant. It does not change the exit code. */
  readonly warnings: LocatedFault[];
}

/** As with `kubectl apply -f`, a folder stands for the manifests directly in it. */
async function filesAt(path: string): Promise<string[]> {
  const names = path === '-' ? undefined : await readdir(path).catch(() => undefined);
  return names?.flatMap((name) => (/\.(ya?ml|json)$/i.test(name) ? join(path, name) : [])).sort() ?? [path];
}

/** Gives the policies that have no fault. */
async function checkFile(file: string, options: SpecCheckOptions, report: Report): Promise<PolicyManifest[]> {
  const policies: PolicyManifest[] = [];
  try {
    for (const manifest of await readManifests(file)) {
      const { kind, faults, sound } = await checkObject(manifest.value, options);
      report[kind || faults.length > 0 ? 'checked' : 'skipped']++;
      report.faults.push(...locateFaults(manifest, faults));
      if (kind === rebootPolicyKind && faults.length === 0) policies.push({ manifest, object: sound as RebootPolicy });
    }
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    report.faults.push({ file: error.file, line: error.line, message: error.problem });
  }
  return policies;
}

function summaryOf({ checked, skipped, faults, warnings }: Report): string {
  const doubts = warnings.length > 0 ? `, ${counted(warnings.length, 'warning')}` : '';
  const others = skipped > 0 ? `; skipped ${counted(skipped, 'other object')}` : '';
  return `Checked ${counted(checked, 'object')}: ${faults.length > 0 ? counted(faults.length, 'fault') : 'no faults'}${doubts}${others}.`;
}

export async function runValidate(paths: readonly string[], flags: ValidateFlags): Promise<void> {
  const metadata = flags.checkAgents ? new InstalledAgents(systemClock).metadata : undefined;
  const report: Report = { checked: 0, skipped: 0, faults: [], warnings: [] };
  const policies: PolicyManifest[][] = [];
  for (const file of new Set((await Promise.all(paths.map(filesAt))).flat())) {
    policies.push(await checkFile(file, { metadata, allowedOptions: flags.allowFenceOption }, report));
  }
  for (const warning of policyWarnings(policies.flat(), systemClock.now())) report.warnings.push(warning);
  const ofStages = stageFaults(policies.flat());
  for (const list of ['faults', 'warnings'] as const) for (const each of ofStages[list]) report[list].push(each);
  // A pipeline whose first command failed must not look like a pass.
  if (report.checked === 0 && report.faults.length === 0) {
    throw new UserError(
      "found none of rekindle's kinds to check, such as RebootPolicy or FenceAgentsRemediationTemplate.",
    );
  }
  if (report.faults.length > 0) process.exitCode = 1;
  if (flags.output) await printData(report, flags.output);
  else print([...report.faults.map(faultLine), ...report.warnings.map(warningLine), summaryOf(report)].join('\n'));
}
