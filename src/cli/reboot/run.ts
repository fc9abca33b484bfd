import { randomUUID } from 'node:crypto';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { IGNORE_LABEL } from '../../api/reboot-vocabulary.js';
import { stoppagesOf } from '../../insight/work-state.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { checkReason } from '../cluster/flags.js';
import { type Edit, editEach, type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listIfAllowed, type Session } from '../cluster/session.js';
import { chosenTargets, type Target } from '../cluster/targets.js';
import { userName } from '../user-name.js';
import type { RebootFlags } from './command.js';
import { parseCutoff } from '../cutoff.js';
import { awaitReboots } from './progress.js';
import { cancel, knownBootTime, request } from './requests.js';

/** What no flag overrides, and the user would otherwise wait for in vain. */
function obstacle({ node, record }: Target, policies: readonly RebootPolicy[], flags: RebootFlags): string | undefined {
  if (node.metadata.labels?.[IGNORE_LABEL] === 'true') return `it is labelled ${IGNORE_LABEL}`;
  if (record.spec?.hold) return 'it is held';
  const name = record.status?.policy;
  if (name === undefined) return 'no RebootPolicy selects it';
  const policy = policies.find(({ metadata }) => metadata.name === name);
  const [stoppage] = policy ? stoppagesOf(policy) : [];
  if (stoppage) return `policy ${name} is ${stoppage.toLowerCase()}`;
  return policy?.status?.nextWindow?.open === false && !flags.now
    ? 'its window is closed, and --now is not set'
    : undefined;
}

function hasCanaries({ status }: NodeReboot, policies: readonly RebootPolicy[]): boolean {
  return policies.some(({ metadata, spec }) => metadata.name === status?.policy && spec?.after?.length);
}

function consequence(names: readonly string[], skipsCanaries: boolean, { now, force }: RebootFlags): string {
  return (
    `${names.length} nodes will be drained and rebooted within their budgets, ` +
    `${now ? 'without waiting for a window' : 'in their windows'}: ${shortList(names, 5)}.` +
    (skipsCanaries ? ' They do not wait for their canaries.' : '') +
    (force ? ' Blockers are ignored, and a drain that times out ends in a reboot despite PodDisruptionBudgets.' : '')
  );
}

function editor(
  session: Session,
  targets: readonly Target[],
  policies: readonly RebootPolicy[],
  flags: RebootFlags,
): (record: NodeReboot) => Edit<NodeReboot> {
  const cutoff =
    flags.bootedBefore === undefined
      ? Infinity
      : parseCutoff('--booted-before', flags.bootedBefore, session.clock.now());
  const byName = new Map(targets.map((target) => [target.name, target]));
  const wanted = {
    id: randomUUID(),
    reason: flags.reason,
    requester: userName(),
    ignoreSchedule: flags.now,
    force: flags.force,
  };
  return (record) => {
    const target = byName.get(record.metadata.name);
    if (!target || knownBootTime({ node: target.node, record }) >= cutoff) {
      return { result: 'Unchanged', message: 'booted since then' };
    }
    if (flags.cancel) return cancel(record);
    const edit = request(record, wanted);
    const why = edit.object && obstacle({ ...target, record }, policies, flags);
    const skips = edit.object && hasCanaries(record, policies) ? '. It does not wait for its canaries' : '';
    return { ...edit, message: `${edit.message}${why ? `, but ${why}` : ''}${skips}` };
  };
}

export function reboot(words: readonly string[], flags: RebootFlags): Promise<void> {
  checkReason(flags.reason);
  return inSession(flags, async (session) => {
    const targets = await chosenTargets(session, words, flags);
    const policies = (await listIfAllowed(session.api, rebootPolicies)) ?? [];
    const edit = editor(session, targets, policies, flags);
    const records = targets.map(({ record }) => record);
    const preview = records.map((record): Outcome => {
      const { object, requestId, ...outcome } = edit(record);
      return { name: record.metadata.name, ...outcome, message: `${outcome.message} (dry run)` };
    });
    if (flags.dryRun) return reportOutcomes(session, preview);

    const affected = preview.filter(({ result }) => result === 'Done').map(({ name }) => name);
    if (affected.length > 1 && !flags.cancel && !flags.yes) {
      const staged = new Set(
        records.filter((each) => hasCanaries(each, policies)).map(({ metadata }) => metadata.name),
      );
      const skipsCanaries = affected.some((name) => staged.has(name));
      await askFirst(session, consequence(affected, skipsCanaries, flags), `Reboot ${affected.length} nodes?`);
    }
    const outcomes = await editEach(session, nodeReboots, records, edit);
    return reportOutcomes(session, flags.wait ? await awaitReboots(session, outcomes, flags.timeout) : outcomes);
  });
}
