import { randomUUID } from 'node:crypto';
import { FencingAnnotation, remediations, remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { isSound, verdicts } from '../../insight/device-checks.js';
import { formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { follow, pollUntil } from '../cluster/follow.js';
import { inSession, listIfAllowed, report, type Session } from '../cluster/session.js';
import { nodesWithLabels } from '../cluster/targets.js';
import type { CheckFlags } from './command.js';
import { findTemplates } from './templates.js';
import { verdictView } from './verdicts.js';

/** Compares with the annotation as it is now: somebody else may have asked after us, and that answer will do. */
function isAnswered({ metadata, status }: RemediationTemplate): boolean {
  const asked = metadata.annotations?.[FencingAnnotation.checkRequest];
  return asked !== undefined && status?.deviceCheck?.request === asked;
}

async function adviceAfterTimeout({ api }: Session): Promise<string> {
  const fences = ((await listIfAllowed(api, remediations)) ?? []).filter(({ status }) =>
    ['PoweringOff', 'PoweringOn'].includes(status?.fencing?.phase ?? ''),
  );
  if (fences.length === 0) return 'Check that it is running, raise --timeout, or use --cached.';
  const names = shortList(fences.map(({ metadata, status }) => status?.fencing?.nodeName ?? metadata.name));
  return `It is fencing ${names}, and fences go before checks. Try again later, raise --timeout, or use --cached.`;
}

async function checkAfresh(
  session: Session,
  templates: readonly RemediationTemplate[],
  flags: CheckFlags,
): Promise<RemediationTemplate[]> {
  const { api, aside } = session;
  const patch = { metadata: { annotations: { [FencingAnnotation.checkRequest]: randomUUID() } } };
  for (const { metadata } of templates) await api.patch(remediationTemplates, metadata, patch);
  const cache = await follow(session, remediationTemplates, { namespace: flags.namespace });
  const current = (): RemediationTemplate[] =>
    templates.map(({ metadata }) => {
      const template = cache.get(keyOf(metadata));
      if (!template) throw new UserError(`template ${keyOf(metadata)} was deleted during the check.`);
      return template;
    });

  aside.show([['The controller is asking the devices ...']]);
  const isDone = await pollUntil(session, flags.timeout, () => current().every(isAnswered)).finally(() =>
    aside.show([]),
  );
  if (isDone) return current();
  const unanswered = current().flatMap((template) => (isAnswered(template) ? [] : keyOf(template.metadata)));
  throw new UserError(
    `the controller has not checked ${shortList(unanswered)} within ${formatDuration(flags.timeout)}. ` +
      (await adviceAfterTimeout(session)),
  );
}

export function check(name: string | undefined, flags: CheckFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const { api, clock, output } = session;
    const found = await findTemplates(api, name, flags.namespace);
    if (found.length === 0) throw new UserError(`there is no ${remediationTemplates.kind} to check. Create one first.`);
    const templates = flags.cached ? found : await checkAfresh(session, found, flags);
    const result = verdicts(templates, await nodesWithLabels(api, undefined));
    if (!isSound(result)) process.exitCode = 1;
    const all = flags.all ?? output === 'wide';
    await report(session, result, (width) => verdictView(result, { now: clock.now(), width, all }));
  });
}
