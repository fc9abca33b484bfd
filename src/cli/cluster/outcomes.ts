import pLimit from 'p-limit';
import { hasStatus } from '../../kube/api-error.js';
import { updateObject } from '../../kube/updates.js';
import { messageOf } from '../../utils/errors.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { type Line, paragraph, type Tone } from '../terminal/layout.js';
import { report, type Session } from './session.js';

const PARALLEL_WRITES = 16;

/** What a command did to one node or policy. `Failed` makes it exit with 1. */
export interface Outcome {
  readonly name: string;
  readonly result: 'Done' | 'Unchanged' | 'Failed';
  readonly message: string;
  /** A command to run next. */
  readonly next?: string;
  readonly requestId?: string;
}

/** With no `object`, nothing is written. */
export type Edit<T> = Omit<Outcome, 'name'> & { readonly object?: T };

const TONES: Readonly<Record<Outcome['result'], Tone | undefined>> = {
  Done: undefined,
  Unchanged: 'dim',
  Failed: 'red',
};

/** One outcome for each object, so that after a fault it is still clear what was changed. */
export async function forEach<T extends KubeObject>(
  objects: readonly T[],
  act: (object: T) => Promise<Omit<Outcome, 'name'>>,
): Promise<Outcome[]> {
  const refusals: unknown[] = [];
  const outcomes = await pLimit(PARALLEL_WRITES).map(objects, async (object): Promise<Outcome> => {
    try {
      return { name: object.metadata.name, ...(await act(object)) };
    } catch (error) {
      if (hasStatus(error, 401, 403)) refusals.push(error);
      return { name: object.metadata.name, result: 'Failed', message: messageOf(error) };
    }
  });
  if (refusals.length > 0 && refusals.length === outcomes.filter(({ result }) => result !== 'Unchanged').length)
    throw refusals[0];
  return outcomes;
}

/** `edit` is asked again whenever the object has changed since it was read. */
export function editEach<T extends KubeObject>(
  { api }: Session,
  resource: Resource<T>,
  objects: readonly T[],
  edit: (current: T) => Edit<T>,
): Promise<Outcome[]> {
  return forEach(objects, async (original) => {
    let last: Omit<Outcome, 'name'> | undefined;
    const stored = await updateObject(api, resource, original, (current) => {
      const { object = current, ...outcome } = edit(current);
      last = outcome;
      return object;
    });
    return stored && last ? last : { result: 'Failed', message: 'it was deleted meanwhile' };
  });
}

function outcomeLines(outcomes: readonly Outcome[], width: number): Line[] {
  return outcomes.flatMap(({ name, result, message, next }) => [
    ...paragraph({ text: `${name}: ${message}`, tone: TONES[result] }, width - 2).map((line, index) =>
      index > 0 ? ['  ', ...line] : line,
    ),
    ...(next ? [[`  ${next}`]] : []),
  ]);
}

export async function reportOutcomes(session: Session, outcomes: readonly Outcome[]): Promise<void> {
  if (outcomes.some(({ result }) => result === 'Failed')) process.exitCode = 1;
  await report(session, { results: outcomes }, (width) => outcomeLines(outcomes, width));
}
