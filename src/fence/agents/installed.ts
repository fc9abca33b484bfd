import { statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import type { AgentCall, AgentRun, FenceAgents } from './runner.js';
import { type AgentMetadata, parseMetadata } from '../metadata.js';
import { agentNameProblem } from '../method.js';
import { agentInput } from '../options.js';
import { runProcess } from './process.js';

const METADATA_TIMEOUT_MS = 30 * SECOND;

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

/** The agents on `PATH` and in `/usr/sbin`. */
export class InstalledAgents implements FenceAgents {
  readonly #clock: Clock;
  readonly #env: NodeJS.ProcessEnv;
  readonly #folders: readonly string[];
  readonly #known = new Map<string, { version: string; metadata: Promise<AgentMetadata> }>();

  constructor(clock: Clock, env: NodeJS.ProcessEnv = process.env) {
    this.#clock = clock;
    // Agents need the rest for proxies, CA bundles and cloud identities.
    this.#env = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('REKINDLE_')));
    this.#folders = [...(env.PATH ?? '').split(delimiter).filter(isAbsolute), '/usr/sbin'];
  }

  readonly metadata = async (agent: string): Promise<AgentMetadata | undefined> => {
    const program = this.#find(agent);
    if (!program) return undefined;
    const known = this.#known.get(agent);
    if (known?.version === program.version) return known.metadata;
    const metadata = this.#readMetadata(program.file);
    this.#known.set(agent, { version: program.version, metadata });
    metadata.catch(() => this.#known.delete(agent));
    return metadata;
  };

  async run({ agent, action, options, timeoutMs, signal }: AgentCall): Promise<AgentRun> {
    const file = this.#find(agent)?.file;
    if (!file) return { end: 'broken', output: `${agent} is not installed` };
    // Any argument at all would make the agent ignore its input.
    const call = { file, args: [], input: agentInput(options, action), env: this.#env, timeoutMs, signal };
    const { stdout, stderr, ...result } = await runProcess(this.#clock, call);
    return { ...result, output: `${stdout}\n${stderr}` };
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
    // Asked in both ways, because an agent that missed the question would do its default, which is to reboot.
    const ask = { args: ['-o', 'metadata'], input: agentInput({}, 'metadata') };
    const result = await runProcess(this.#clock, { file, ...ask, env: this.#env, timeoutMs: METADATA_TIMEOUT_MS });
    if (result.end === 'timedOut') throw new Error('it did not print its metadata in time');
    // The shell adds 128 to the number of a signal, such as that of the out-of-memory killer.
    if (result.end === 'broken' || (result.code ?? 0) > 128) throw new Error('it could not be run to its end');
    return parseMetadata(result.stdout);
  }
}
