import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import type { TemplateStatus } from '../../api/remediation-status.js';
import { type FinishedRound, statusAfter } from '../../decisions/device-checks/after-round.js';
import { validationSample, withValidationBegun } from '../../decisions/device-checks/validation.js';
import { warning } from '../../decisions/fencing/events.js';
import { updateStatus } from '../../kube/updates.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { recordEvent } from '../fence-events.js';
import type { Services } from './services.js';

/** Each write stores the whole template again, and that names every node. */
const PROGRESS_PERIOD_MS = 10 * SECOND;

/** Reads the template afresh, because a round is long and must not be lost to a conflict. */
async function writeStatus(
  { api, templates }: Services,
  { metadata }: RemediationTemplate,
  change: (current: RemediationTemplate) => TemplateStatus,
): Promise<TemplateStatus | undefined> {
  const current = await api.get(remediationTemplates, metadata);
  if (current?.metadata.uid !== metadata.uid || current.metadata.generation !== metadata.generation) return undefined;
  const status = change(current);
  templates.remember(await updateStatus(api, remediationTemplates, current, status));
  return status;
}

export async function storeValidationBegun(services: Services, template: RemediationTemplate): Promise<void> {
  const { nodes, wanted } = validationSample(template);
  if (wanted > nodes.length) {
    const message = `statusValidationSample is ${wanted}, but the template names only ${nodes.length} nodes`;
    const event = warning('StatusValidationSampleExceedsNodes', message);
    recordEvent(services.events, remediationTemplates, template, event);
  }
  await writeStatus(services, template, (current) => withValidationBegun(current, services.clock.now()));
}

/** Until the signal aborts, writes which nodes of the sample have passed so far. */
export async function storeProgress(
  services: Services,
  template: RemediationTemplate,
  passed: () => readonly string[],
  signal: AbortSignal,
): Promise<void> {
  for (;;) {
    await sleep(services.clock, PROGRESS_PERIOD_MS, signal);
    if (signal.aborted) return;
    const validationPassed = Object.fromEntries(passed().map((node) => [node, 'Success']));
    await writeStatus(services, template, ({ status }) => ({ ...status, validationPassed })).catch((error: unknown) => {
      const fields = { template: keyOf(template.metadata), error: messageOf(error) };
      services.log.debug(fields, 'cannot store the progress of a validation');
    });
  }
}

export async function storeResults(services: Services, round: FinishedRound): Promise<void> {
  const { template } = round.facts;
  const status = await writeStatus(services, template, (current) => statusAfter(current, round, services.clock.now()));
  if (status?.deviceCheck) services.lastChecks.set(template.metadata.uid, status.deviceCheck);
}
