import pLimit from 'p-limit';
import { retryPolicyOf } from '../../api/fencing-spec.js';
import type { NodeReport } from '../../api/remediation-status.js';
import { type Facts, next, type Round } from '../../decisions/device-checks/next.js';
import type { Result } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import { digest } from '../../utils/digest.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { MachineRecords } from '../machine-records.js';
import { askNode } from './ask.js';
import { Logins } from './logins.js';
import { observe } from './observe.js';
import { resolveDevices } from './resolve.js';
import type { Services } from './services.js';
import { storeProgress, storeResults, storeValidationBegun } from './store.js';

/** For each template. The driver bounds the agents of all templates and fences together. */
const PARALLEL_CHECKS = 4;

async function runRound(
  services: Services,
  facts: Facts,
  round: Round,
  signal: AbortSignal,
): Promise<Map<string, NodeReport>> {
  const wanted = new Set(round.nodesToAsk);
  const resolved = await resolveDevices(services, facts, wanted.size > 0 ? round.nodesToResolve : [], signal);
  const toAsk = resolved.filter(
    ({ node, main, fallbacks }) => wanted.has(node) || [main, ...fallbacks].some(({ sameAddressAs }) => sameAddressAs),
  );
  const machines = await new MachineRecords(services).read();
  const reports = new Map<string, NodeReport>();
  const passed = (): string[] => round.nodesToValidate.filter((node) => reports.get(node)?.result === 'On');
  const asking = childController(signal);
  const progress = round.nodesToValidate.length > 0 && storeProgress(services, facts.template, passed, asking.signal);
  const options = {
    ...{ facts, machines, logins: new Logins() },
    earlier: round.scope === 'changes' ? facts.last?.nodes : undefined,
    timeoutMs: Math.min(retryPolicyOf(facts.spec).timeoutMs || MINUTE, MINUTE),
    signal: asking.signal,
    // Nothing would ask the sample's devices again, so a busy one would fail the validation for good.
    waitsForFences: round.scope === 'sample',
  };
  try {
    await pLimit(PARALLEL_CHECKS).map(toAsk, async (devices) => {
      reports.set(devices.node, await askNode(services, devices, options));
    });
  } finally {
    asking.abort();
    await progress;
  }
  return reports;
}

/** The signal aborts when the results would no longer be wanted. */
export async function reconcile(services: Services, key: string, signal: AbortSignal): Promise<Result> {
  const { clock, dryRun, newId } = services;
  const facts = observe(services, key);
  if (!facts || dryRun) return {};
  const decision = next(facts, clock.now());
  if (decision.kind === 'wait') return { requeueAt: decision.until };
  const { round } = decision;
  if (round.nodesToValidate.length > 0) await storeValidationBegun(services, facts.template);
  const reports = await runRound(services, facts, round, signal);
  const chance = parseInt(digest([newId()]), 16) / 16 ** 12;
  if (!signal.aborted) await storeResults(services, { facts, scope: round.scope, reports, chance });
  return { requeueAt: clock.now() + SECOND };
}
