import { z } from 'zod';
import { plainUuid, spellingsOf } from '../../api/system-uuid.js';
import { shortList } from '../../utils/text.js';
import { type Call, RedfishError } from './call.js';
import { get } from './requests.js';

const MAX_SYSTEMS = 64;

const link = z.object({ '@odata.id': z.string() });
const serviceRoot = z.object({ Systems: link });
const collection = z.object({ Members: z.array(link), 'Members@odata.nextLink': z.string().nullish() });
const computerSystem = z.object({
  UUID: z.string().optional().catch(undefined),
  PowerState: z.string().trim().optional().catch(undefined),
  Actions: z
    .object({ '#ComputerSystem.Reset': z.object({ target: z.string() }) })
    .optional()
    .catch(undefined),
});

export interface System {
  readonly path: string;
  readonly uuid?: string;
  readonly powerState?: string;
  readonly resetPath?: string;
}

export class SeveralSystemsError extends RedfishError {}

export async function readSystem(call: Call, path: string): Promise<System> {
  const { UUID, PowerState, Actions } = await get(call, path, computerSystem);
  return { path, uuid: UUID, powerState: PowerState, resetPath: Actions?.['#ComputerSystem.Reset'].target };
}

async function systemPaths(call: Call): Promise<string[]> {
  const paths = new Set<string>();
  let page: string | null | undefined = (await get(call, call.settings.rootPath, serviceRoot)).Systems['@odata.id'];
  for (let pages = 1; page; pages++) {
    const found: z.output<typeof collection> = await get(call, page, collection);
    for (const member of found.Members) paths.add(member['@odata.id']);
    if (Math.max(paths.size, pages) > MAX_SYSTEMS) {
      throw new SeveralSystemsError(`the BMC lists more than ${MAX_SYSTEMS} systems. Name one with --systems-uri.`);
    }
    page = found['Members@odata.nextLink'];
  }
  return [...paths];
}

/** The system that the options name, or the only one, or the only one with this UUID. Their order means nothing. */
export async function findSystem(call: Call, uuid: string | undefined): Promise<System> {
  const { systemPath } = call.settings;
  const paths = systemPath === undefined ? await systemPaths(call) : [systemPath];
  const [first] = paths;
  if (first === undefined) throw new RedfishError('the BMC lists no system');
  if (paths.length === 1) return readSystem(call, first);
  const wanted = spellingsOf(uuid);
  const systems: System[] = [];
  if (wanted.length > 0) for (const path of paths) systems.push(await readSystem(call, path));
  const [match, ...more] = systems.filter((system) => wanted.includes(plainUuid(system.uuid) ?? ''));
  if (match && more.length === 0) return match;
  throw new SeveralSystemsError(`the BMC has several systems: ${shortList(paths)}. Name one with --systems-uri.`);
}
