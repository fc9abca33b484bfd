import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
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
import { faultLine, type LocatedFault, locateFaults } from './report.js';

interface Report {
  checked: number;
  skipped: number;
  readonly faults: LocatedFault[];
}

/** As with `kubectl apply -f`, a folder stands for the manifests directly in it. */
async function filesAt(path: string): Promise<string[]> {
  const names = path === '-' ? undefined : await readdir(path).catch(() => undefined);
  return names?.flatMap((name) => (/\.(ya?ml|json)$/i.test(name) ? join(path, name) : [])).sort() ?? [path];
}

async function checkFile(file: string, options: SpecCheckOptions, report: Report): Promise<void> {
  try {
    for (const manifest of await readManifests(file)) {
      const { kind, faults } = await checkObject(manifest.value, options);
      report[kind || faults.length > 0 ? 'checked' : 'skipped']++;
      report.faults.push(...locateFaults(manifest, faults));
    }
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    report.faults.push({ file: error.file, line: error.line, message: error.problem });
  }
}

function summaryOf({ checked, skipped, faults }: Report): string {
  const others = skipped > 0 ? `; skipped ${counted(skipped, 'other object')}` : '';
  return `Checked ${counted(checked, 'object')}: ${faults.length > 0 ? counted(faults.length, 'fault') : 'no faults'}${others}.`;
}

export async function runValidate(paths: readonly string[], flags: ValidateFlags): Promise<void> {
  const metadata = flags.checkAgents ? new InstalledAgents(systemClock).metadata : undefined;
  const report: Report = { checked: 0, skipped: 0, faults: [] };
  for (const file of new Set((await Promise.all(paths.map(filesAt))).flat())) {
    await checkFile(file, { metadata, allowedOptions: flags.allowFenceOption }, report);
  }
  // A pipeline whose first command failed must not look like a pass.
  if (report.checked === 0 && report.faults.length === 0) {
    throw new UserError(
      "found none of rekindle's kinds to check, such as RebootPolicy or FenceAgentsRemediationTemplate.",
    );
  }
  if (report.faults.length > 0) process.exitCode = 1;
  if (flags.output) await printData(report, flags.output);
  else print([...report.faults.map(faultLine), summaryOf(report)].join('\n'));
}
