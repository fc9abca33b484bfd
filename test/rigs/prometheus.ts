import { Daemon } from '../../src/lab/daemon.js';
import { prometheusPrograms } from './install/prometheus.js';
import { LOOPBACK } from '../../src/lab/ports.js';
import { run, type RunOptions, type RunResult } from '../../src/lab/programs.js';
import type { Workspace } from '../../src/lab/workspace.js';

interface ScrapeTarget {
  readonly job: string;
  /** The whole URL of the metrics, such as a controller's `metricsUrl`. */
  readonly url: string;
  readonly labels?: Readonly<Record<string, string>>;
}

/** What is scraped and evaluated, each once a second. */
interface PrometheusSetup {
  readonly targets?: readonly ScrapeTarget[];
  /** Paths of rule files. */
  readonly ruleFiles?: readonly string[];
  /** Single rules, such as `{alert: 'DiskFull', expr: 'vector(1)'}`. */
  readonly rules?: readonly object[];
}

interface PrometheusOptions extends PrometheusSetup {
  /** The content of `--web.config.file`, for TLS and passwords. `query` works only without it. */
  readonly webConfig?: { readonly tls_server_config?: object; readonly basic_auth_users?: object };
}

interface Sample {
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

interface QueryReply {
  readonly error?: string;
  readonly data?: { readonly result: readonly { metric: Record<string, string>; value: [number, string] }[] };
}

/** Runs `promtool` to its end, whatever its exit code. It needs no lab. */
export async function promtool(args: readonly string[], options?: RunOptions): Promise<RunResult> {
  return run((await prometheusPrograms()).promtool, args, options);
}

function scrapeConfigs(targets: readonly ScrapeTarget[]): object[] {
  return [...new Set(targets.map(({ job }) => job))].map((name) => ({
    job_name: name,
    static_configs: targets
      .filter(({ job }) => job === name)
      .map(({ url, labels }) => {
        const { host, pathname } = new URL(url);
        return { targets: [host], labels: { ...labels, __metrics_path__: pathname === '/' ? '/metrics' : pathname } };
      }),
  }));
}

function writeConfig(workspace: Workspace, name: string, setup: PrometheusSetup): string {
  const { targets = [], ruleFiles = [], rules = [] } = setup;
  const ownRules = workspace.write(`${name}/rules.json`, JSON.stringify({ groups: [{ name: 'lab', rules }] }));
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [ownRules, ...ruleFiles],
    scrape_configs: scrapeConfigs(targets),
  };
  return workspace.write(`${name}/config.json`, JSON.stringify(config));
}

/** A real Prometheus on loopback. It ends with its workspace. */
export class LabPrometheus {
  readonly url: string;
  /** To stop it, and to read its log. */
  readonly daemon: Daemon;
  readonly #workspace: Workspace;

  /** Prometheus takes about five seconds to notice a new target. */
  static async start(workspace: Workspace, options: PrometheusOptions = {}): Promise<LabPrometheus> {
    const { prometheus: command } = await prometheusPrograms({ signal: workspace.signal });
    const port = await workspace.ports.reserve();
    const name = `prometheus-${port}`;
    const args = [
      `--config.file=${writeConfig(workspace, name, options)}`,
      `--web.config.file=${workspace.write(`${name}/web.json`, JSON.stringify(options.webConfig ?? {}))}`,
      `--web.listen-address=${LOOPBACK}:${port}`,
      `--storage.tsdb.path=${workspace.path(`${name}/data`)}`,
    ];
    const daemon = new Daemon(workspace, { name, command, args });
    daemon.launch();
    await daemon.untilReady(() => daemon.log().includes('Server is ready to receive web requests'));
    const scheme = options.webConfig?.tls_server_config ? 'https' : 'http';
    return new LabPrometheus(workspace, daemon, `${scheme}://${LOOPBACK}:${port}`);
  }

  private constructor(workspace: Workspace, daemon: Daemon, url: string) {
    this.#workspace = workspace;
    this.daemon = daemon;
    this.url = url;
  }

  /** Replaces the targets and the rules. An alert whose rule is gone ends within a few seconds. */
  async configure(setup: PrometheusSetup): Promise<void> {
    const count = (text: string): number => this.daemon.log().split(text).length;
    const [done, failed] = ['Completed loading of configuration file', 'Error reloading config'];
    const before = { done: count(done), failed: count(failed) };
    writeConfig(this.#workspace, this.daemon.name, setup);
    this.daemon.signal('SIGHUP');
    await this.daemon.untilReady(() => count(done) > before.done || count(failed) > before.failed);
    if (count(failed) > before.failed) throw new Error(`Prometheus refused its configuration:\n${this.daemon.log()}`);
  }

  /** An instant query. Throws if Prometheus refuses it. */
  async query(query: string): Promise<Sample[]> {
    const response = await fetch(`${this.url}/api/v1/query`, { method: 'POST', body: new URLSearchParams({ query }) });
    const { data, error } = (await response.json()) as QueryReply;
    if (!data) throw new Error(`Prometheus refused ${query}: ${error ?? response.status}`);
    return data.result.map(({ metric, value }) => ({ labels: metric, value: Number(value[1]) }));
  }
}
