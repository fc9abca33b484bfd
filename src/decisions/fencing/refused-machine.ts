import { attemptFailed, levelFailed, notFenced } from './attempts.js';
import { aboutDevice } from './decision.js';
import type { Effect, SwitchReport } from './effects.js';
import type { Facts } from './facts.js';
import { type Identity, identityRefusal } from './identity.js';
import { type Failure, levelPaths, type State, switchedAt } from './state.js';
import { changeLevel } from './transitions.js';

interface Identified {
  readonly path: string;
  readonly identity?: Identity;
}

function firstRefusal(devices: readonly Identified[], isRequired: boolean): Failure | undefined {
  return devices.flatMap(({ path, identity }) => {
    const refusal = identityRefusal(identity, isRequired);
    return refusal ? { ...refusal, message: aboutDevice(path, refusal.message) } : [];
  })[0];
}

/** An `off` that this level was sent proves nothing about the node, and its machine must not stay off. */
function disowned(state: State): State {
  return changeLevel(state, (device) => ({
    ...device,
    wrongMachine: true,
    restore: device.wasOff ? device.restore : 'Owed',
  }));
}

function afterEarlierErrors({ lastError }: State, failure: Failure): Failure {
  return lastError ? { ...failure, message: `${lastError}; then ${failure.message}` } : failure;
}

/** What follows if the level in use may not be sent an `off`. A fallback is judged by itself. */
export function refusedBeforeOff(facts: Facts, devices: readonly Identified[]): State | undefined {
  const { state, remediation } = facts;
  const wrong = firstRefusal(devices, false);
  if (wrong) return levelFailed(disowned(state), afterEarlierErrors(state, wrong), facts, true);
  const unverified = firstRefusal(devices, remediation.spec?.requireIdentity ?? false);
  if (!unverified) return undefined;
  const mayAnswer = devices.some(({ identity }) => identity?.doubt === 'NoAnswer');
  return (mayAnswer ? attemptFailed : levelFailed)(state, unverified, facts, true);
}

/** What follows if the level is found off after an attempt that did not end well, but proves to be another node's. */
export function refusedWhenFoundOff(facts: Facts, state: State, statuses: readonly Identified[]): State | undefined {
  const wrong = firstRefusal(
    statuses.filter(({ path }) => levelPaths(state).includes(path)),
    false,
  );
  if (!wrong) return undefined;
  const refused = { ...disowned(state), leaveOff: undefined };
  // Late offs are waited for only when every level has had its attempts.
  return facts.state.attempt ? levelFailed(refused, wrong, facts, true) : notFenced(refused, wrong, facts);
}

function wasWithheld({ sent }: SwitchReport): boolean {
  return sent?.ok === false && sent.wasWithheld === true;
}

/** A device that was never sent an `off` is owed no `on`: its machine may be off on purpose. */
export function withoutSpared(state: State, { untouched }: Effect<'fence'>, reports: readonly SwitchReport[]): State {
  const spared = reports.filter((report) => wasWithheld(report) && untouched.includes(report.path));
  const switched = state.switched?.filter(({ path }) => !spared.some((report) => report.path === path));
  return { ...state, switched: switched?.length ? switched : undefined };
}

/** What follows if an answer that came too late to stop the `off` shows the wrong machine. `closed` has its result. */
export function refusedAfterOff(
  facts: Facts,
  closed: State,
  effect: Effect<'fence'>,
  reports: readonly SwitchReport[],
): State | undefined {
  const wrong = firstRefusal(reports, false);
  if (!wrong) return undefined;
  const refused = disowned(withoutSpared(closed, effect, reports));
  if (reports.every(wasWithheld)) return levelFailed(refused, wrong, facts, true);
  // Remembered, because the next fence would not wait for the device's answer either.
  const outlivedOptions = switchedAt(closed, levelPaths(closed)[0] ?? '')?.optionsDigest;
  const message = `${wrong.message} rekindle learned this only after the off was sent, so it switches that machine on again.`;
  const [state, failure] = [
    { ...refused, outlivedOptions, leaveOff: undefined },
    { ...wrong, message },
  ];
  // After an agent's own cycle, a fallback could be a second one.
  return facts.state.attempt?.repeatable ? levelFailed(state, failure, facts, true) : notFenced(state, failure, facts);
}
