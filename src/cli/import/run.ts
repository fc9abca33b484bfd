import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import semver from 'semver';
import { importKured } from '../../importers/kured/import-kured.js';
import type { Translation } from '../../importers/kured/translate.js';
import { messageOf, UserError } from '../../utils/errors.js';
import { inSession } from '../cluster/session.js';
import { formatData, printData, printErrors, warn } from '../output.js';
import { readManifests } from '../read-manifests.js';
import { readCluster } from './cluster.js';
import type { ImportFlags } from './command.js';

function checkFlags(files: readonly string[], { daemonset, chartVersion, valuesOut }: ImportFlags): void {
  if (daemonset !== undefined && !/^[\w-]+\/[\w.-]+$/.test(daemonset)) {
    throw new UserError('--daemonset: use NAMESPACE/NAME, such as kube-system/kured.');
  }
  if (chartVersion !== undefined && !semver.validRange(chartVersion)) {
    throw new UserError('--chart-version: use a version such as 5.6.1.');
  }
  if (valuesOut === '-') throw new UserError('--values-out: name a file. Standard output is for the policy.');
  if (valuesOut && files.some((file) => resolve(file) === resolve(valuesOut))) {
    throw new UserError(`--values-out: ${valuesOut} is also the input. Name another file.`);
  }
}

async function readDocuments(files: readonly string[], flags: ImportFlags): Promise<unknown[]> {
  let documents: unknown[] = [];
  if (files.length === 0)
    await inSession(flags, async ({ api }) => void (documents = await readCluster(api, flags.daemonset)));
  for (const file of files) documents = documents.concat((await readManifests(file)).map(({ value }) => value));
  return documents;
}

async function saveValues(values: Translation['values'], file: string | undefined): Promise<void> {
  if (!file) {
    const names = Object.keys(values.agent).filter((name) => name !== 'enabled');
    warn(`${names.join(', ')}: these are the agent's settings, not the policy's. Save them with --values-out FILE`);
    return;
  }
  if (!values.controller) {
    warn(
      'the input does not say where kured runs. Unless that is kube-system/kured, pass --daemonset, so that rekindle heeds its lock',
    );
  }
  try {
    await writeFile(file, await formatData(values, 'yaml'));
  } catch (cause) {
    throw new UserError(`--values-out: cannot write the file: ${messageOf(cause)}`, { cause });
  }
}

export async function runImport(files: readonly string[], flags: ImportFlags): Promise<void> {
  checkFlags(files, flags);
  const documents = await readDocuments(files, flags);
  const { translation, warnings, errors } = importKured(documents, { ...flags, isLive: files.length === 0 });
  if (!translation) {
    printErrors(errors);
    return;
  }
  warnings.forEach((warning) => warn(warning));
  await saveValues(translation.values, flags.valuesOut);
  await printData(translation.policy, flags.output ?? 'yaml');
}
