import { importNhc, nodeHealthChecks } from '../../importers/nhc/import-nhc.js';
import { UserError } from '../../utils/errors.js';
import { isObjectName, refOf } from '../../utils/kube-object.js';
import { inSession, listIfDefined } from '../cluster/session.js';
import { printErrors, printObjects, warn } from '../output.js';
import { readManifests } from '../read-manifests.js';
import type { NhcFlags } from './command.js';

async function readCluster(flags: NhcFlags): Promise<unknown[]> {
  let checks: object[] = [];
  await inSession(flags, async ({ api }) => {
    checks = await listIfDefined(api, nodeHealthChecks);
  });
  if (checks.length === 0)
    throw new UserError('this cluster has no NodeHealthCheck. Give a file, or choose another --context.');
  return checks.map((check) => ({ ...check, kind: nodeHealthChecks.kind }));
}

export async function runImportNhc(files: readonly string[], flags: NhcFlags): Promise<void> {
  const template = flags.template === undefined ? undefined : refOf(flags.template);
  if (template && !isObjectName(template.name)) throw new UserError('--template: use NAME or NAMESPACE/NAME.');
  const manifests = await Promise.all(files.map(readManifests));
  const documents = files.length > 0 ? manifests.flat().map(({ value }) => value) : await readCluster(flags);
  const { policies, findings } = importNhc(documents, template);
  if (findings.errors.size > 0) {
    printErrors(findings.errors);
    return;
  }
  findings.warnings.forEach((warning) => warn(warning));
  await printObjects(policies, flags.output);
}
