import { describeFaults } from '../../api/fault.js';
import { remediationSpec } from '../../api/remediation.js';
import { isCredential } from '../../fence/options.js';
import { REDFISH_AGENT } from '../../fence/redfish/options.js';
import { checkRemediationSpec } from '../../fence/spec-check.js';
import { agentNamed } from '../../importers/bmcs/bmcs.js';
import {
  importBmcs,
  type SecretManifest,
  splitOption,
  type TemplateManifest,
} from '../../importers/bmcs/import-bmcs.js';
import type { Remark } from '../../importers/bmcs/sheet.js';
import { counted } from '../../insight/wording.js';
import { UserError } from '../../utils/errors.js';
import { printErrors, printObjects, warn } from '../output.js';
import { readText, shownName } from '../read-manifests.js';
import type { BmcFlags } from './command.js';

const MAX_REMARKS = 20;

function checkFlags({ name, namespace, agent, option = new Map<string, string>() }: BmcFlags): void {
  for (const [flag, value] of Object.entries({ name, namespace })) {
    if (!/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(value)) {
      throw new UserError(`--${flag}: use up to 63 lower-case letters, digits and dashes.`);
    }
  }
  if (!agentNamed(agent)) throw new UserError('--agent: use redfish, ipmi, or the name of a fence agent.');
  const options = [...option.keys()].map(splitOption);
  if (options.some(({ scope }) => scope !== undefined && !agentNamed(scope))) {
    throw new UserError('--option: before a colon, use redfish, ipmi, or the name of a fence agent.');
  }
  if (options.some(({ name: key }) => /^-*p$/.test(key) || isCredential(key.replace(/^--/, '').replaceAll('-', '_')))) {
    throw new UserError('--option: a password or key does not belong in a template. Add it to the Secret.');
  }
}

function located(file: string, remarks: readonly Remark[]): string[] {
  const lines = remarks.slice(0, MAX_REMARKS).map(({ line, message }) => `${shownName(file)}:${line}: ${message}`);
  return remarks.length > MAX_REMARKS ? [...lines, `and ${remarks.length - MAX_REMARKS} more`] : lines;
}

/** Refuses what the webhook would, and says what is still to do. */
async function review({ metadata, spec }: TemplateManifest, secrets: readonly SecretManifest[]): Promise<void> {
  const { agent, sharedparameters = {}, sharedSecretName } = spec.template.spec;
  const faults = await checkRemediationSpec(remediationSpec.parse(spec.template.spec));
  if (faults.length > 0) throw new UserError(`template ${metadata.name}: ${describeFaults(faults, 3)}`);
  if (agent === REDFISH_AGENT && !('--ca-certificate' in sharedparameters || '--ssl-insecure' in sharedparameters)) {
    warn("unless a public authority signed the BMCs' certificates, give --ca-certificate FILE, or else --ssl-insecure");
  }
  if (sharedSecretName && secrets.length === 0) {
    warn(
      `the file has no passwords. Create the Secret ${metadata.namespace}/${sharedSecretName} with the key --password`,
    );
  }
}

async function readCertificate(file: string): Promise<string> {
  const text = await readText(file);
  if (text.includes('-----BEGIN CERTIFICATE-----')) return text;
  throw new UserError(`--ca-certificate: ${shownName(file)} holds no certificate in PEM form.`);
}

export async function runImportBmcs(file: string, flags: BmcFlags): Promise<void> {
  checkFlags(flags);
  if (flags.caCertificate && flags.sslInsecure)
    throw new UserError('give --ca-certificate or --ssl-insecure, not both.');
  const caCertificate = flags.caCertificate && (await readCertificate(flags.caCertificate));
  const options = Object.fromEntries(flags.option ?? []);
  const { templates, secrets, errors, warnings } = importBmcs(await readText(file), {
    ...flags,
    caCertificate,
    options,
  });
  for (const warning of located(file, warnings)) warn(warning);
  if (errors.length > 0) {
    printErrors(located(file, errors));
    return;
  }
  for (const template of templates) await review(template, secrets);
  const isWithheld = process.stdout.isTTY && !flags.showPasswords && secrets.length > 0;
  // The Secrets come first, so that the check of a new template finds them.
  await printObjects([...(isWithheld ? [] : secrets), ...templates], flags.output);
  if (isWithheld) {
    const count = counted(secrets.length, 'Secret');
    warn(`left out ${count}, because this is a terminal. Pipe the output to kubectl, or give --show-passwords`);
  }
}
