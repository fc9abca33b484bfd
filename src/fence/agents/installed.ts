import { statSync } from 'node:fs';
import { constants, networkInterfaces } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { type ProcessCall, type ProcessResult, runProcess } from '../../utils/process.js';
import type { AgentMetadata } from '../metadata.js';
import { agentNameProblem } from '../method.js';
import { agentInput } from './input.js';
import { parseMetadata } from './parse-metadata.js';
import type { AgentCall, AgentRun, FenceAgents } from './runner.js';

const METADATA_TIMEOUT_MS = 30 * SECOND;
const MAX_OUTPUT_BYTES = 1024 * 1024;

interface Program {
  readonly file: string;
  /** Changes when the file does. */
  readonly version: string;
}

function programAt(file: string): Program | undefined {
  try {
    const stats = statSync(file);
    const isProgram = stats.isFile() && (stats.mode & 0o111) !== 0;
    return isProgram ? { file, version: `${file} ${stats.mtimeMs} ${stats.size}` } : undefined;
  } catch {
    return undefined;
  }
}

function runOf(result: ProcessResult): AgentRun {
  if (result.end === 'unstarted') return { end: 'broken', output: messageOf(result.error) };
  // A line that was cut off may end in half a secret, which redaction would not know.
  const lines = (text: string): string => (result.isWhole ? text : text.slice(0, text.lastIndexOf('\n') + 1));
  const output = `${lines(result.stdout)}\n${lines(result.stderr)}`;
  if (result.end === 'exited') return { end: 'exited', code: result.code, output };
  // As a shell reports it: 137 tells of the out-of-memory killer.
  if (result.end === 'signalled') return { end: 'exited', code: 128 + constants.signals[result.signal], output };
  return { end: result.end, output };
}

/** The chart sets `NODE_IP`. With host networking, that address is on one of our own interfaces. */
function isInPodNetwork({ NODE_IP }: NodeJS.ProcessEnv): boolean {
  if (!NODE_IP) return false;
  return !Object.values(networkInterfaces()).some((all) => all?.some(({ address }) => address === NODE_IP));
}

/** The agents on `PATH` and in `/usr/sbin`. */
export class InstalledAgents implements FenceAgents {
  readonly #clock: Clock;
  readonly #env: NodeJS.ProcessEnv;
  readonly #folders: readonly string[];
  readonly #isInPodNetwork: boolean;
  readonly #known = new Map<string, { version: string; metadata: Promise<AgentMetadata> }>();

  constructor(clock: Clock, env: NodeJS.ProcessEnv = process.env) {
    this.#clock = clock;
    // Only our own variables are kept from agents. They need others for proxies, CA bundles and cloud identities.
    this.#env = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('REKINDLE_')));
    this.#folders = [...(env.PATH ?? '').split(delimiter).filter(isAbsolute), '/usr/sbin'];
    this.#isInPodNetwork = isInPodNetwork(env);
  }

  readonly metadata = async (agent: string): Promise<AgentMetadata | undefined> => {
    const program = this.#find(agent);
    if (!program) return undefined;
    const metadata = await this.#metadataOf(agent, program);
    const missingPrograms = metadata.options
      .filter(({ name, default: file }) => name.endsWith('_path') && file?.startsWith('/') && !programAt(file))
      .map(({ name }) => name);
    return { ...metadata, installation: { missingPrograms, isInPodNetwork: this.#isInPodNetwork } };
  };

  #metadataOf(agent: string, program: Program): Promise<AgentMetadata> {
    const known = this.#known.get(agent);
    if (known?.version === program.version) return known.metadata;
    const metadata = this.#readMetadata(program.file);
    this.#known.set(agent, { version: program.version, metadata });
    metadata.catch(() => this.#known.delete(agent));
    return metadata;
  }

  async run({ agent, action, options, timeoutMs, signal }: AgentCall): Promise<AgentRun> {
    const file = this.#find(agent)?.file;
    if (!file) return { end: 'broken', output: `${agent} is not installed` };
    // Any argument at all would make the agent ignore its input.
    return runOf(await this.#supervise({ command: [file], input: agentInput(options, action), timeoutMs, signal }));
  }

  /** An `off` that outlived us or its time-out could land after our successor has switched the machine on. */
  #supervise(call: Pick<ProcessCall, 'command' | 'input' | 'timeoutMs' | 'signal'>): Promise<ProcessResult> {
    return runProcess(this.#clock, { ...call, env: this.#env, maxOutputBytes: MAX_OUTPUT_BYTES, isSupervised: true });
  }

  #find(agent: string): Program | undefined {
    if (agentNameProblem(agent)) return undefined;
    for (const folder of this.#folders) {
      const program = programAt(join(folder, agent));
      if (program) return program;
    }
    return undefined;
  }

  async #readMetadata(file: string): Promise<AgentMetadata> {
    // The action is given as an argument and as input: an agent that reads only the other would reboot by default.
    const ask = { command: [file, '-o', 'metadata'], input: agentInput({}, 'metadata') };
    const result = await this.#supervise({ ...ask, timeoutMs: METADATA_TIMEOUT_MS });
    if (result.end === 'timedOut') throw new Error('it did not print its metadata in time');
    if (result.end === 'unstarted') throw new Error(`it could not be started: ${messageOf(result.error)}`);
    // An agent that is a shell script adds 128 to the number of a signal, such as that of the out-of-memory killer.
    if (result.end === 'signalled' || (result.end === 'exited' && result.code > 128)) {
      throw new Error('it could not be run to its end');
    }
    return parseMetadata(result.stdout);
  }
}
