import { maintenanceRequestSpec } from '../../api/maintenance-request.js';
import { hasStatus } from '../../kube/api-error.js';
import { digest } from '../../utils/digest.js';
import { formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { inSession, type Session } from '../cluster/session.js';
import { chosenNodes, givenNames } from '../cluster/targets.js';
import { requireProgram } from '../user-command.js';
import { userName } from '../user-name.js';
import { begin, end } from './by-hand.js';
import type { MaintainFlags } from './command.js';
import type { Subject, Wish } from './requests.js';
import { withCommand } from './with-command.js';

/** It has no key for a flag that is not set, so asking again keeps what was said before. */
function wishOf({ requester, reason, now, for: expectedMs }: MaintainFlags): Wish {
  const { shape } = maintenanceRequestSpec;
  for (const [name, text] of [
    ['requester', requester],
    ['reason', reason],
  ] as const) {
    const limit = shape[name].unwrap().maxLength ?? Infinity;
    if ((text?.length ?? 0) > limit) throw new UserError(`--${name} is longer than ${limit} characters.`);
  }
  return {
    requester: requester || userName(),
    ...(reason && { reason }),
    ...(now && { ignoreSchedule: true }),
    ...(expectedMs && { expectedDuration: formatDuration(expectedMs) }),
  };
}

function checkUsage(
  command: readonly string[] | undefined,
  { done, timeout, startOver, skipFinished }: MaintainFlags,
): void {
  if (!command) {
    if (startOver) throw new UserError('--start-over is for a command. Give one after --.');
    if (skipFinished) throw new UserError('--skip-finished is for a command. Give one after --.');
    return;
  }
  if (command[0] === undefined) throw new UserError('there is no command after --.');
  if (done) throw new UserError('--done takes no command.');
  if (timeout > 0) throw new UserError('--timeout does not limit a command. Put `timeout` before the command.');
  requireProgram(command[0]);
}

/** Names need no right to read Nodes: the controller fails a request for one that does not exist. */
async function chosenSubjects(
  { api, server }: Session,
  words: readonly string[],
  flags: MaintainFlags,
): Promise<Subject[]> {
  const names = words.length > 0 ? await givenNames(words) : [];
  try {
    const chosen = await chosenNodes(api, names, flags);
    return chosen.map(({ metadata: { name, uid } }) => ({ name, token: digest([uid]) }));
  } catch (error) {
    if (!hasStatus(error, 403) || names.length === 0) throw error;
    return names.map((name) => ({ name, token: digest([server, name]) }));
  }
}

export function maintain(
  words: readonly string[],
  command: readonly string[] | undefined,
  flags: MaintainFlags,
): Promise<void> {
  checkUsage(command, flags);
  const wish = wishOf(flags);
  return inSession(flags, async (session) => {
    const subjects = await chosenSubjects(session, words, flags);
    if (command) await withCommand(session, subjects, { command, wish }, flags);
    else await (flags.done ? end : begin)(session, subjects, wish, flags);
  });
}
