import { buildCluster, configure, GRACE_SECONDS, RENEWAL_SECONDS } from '../../lab/demo/cluster.js';
import { shellSetup, thingsToTry } from '../../lab/demo/keep.js';
import { Observer } from '../../lab/demo/observer.js';
import { ensure, type Scene, seconds, Stage } from '../../lab/demo/scene.js';
import { deadNode } from '../../lab/demo/scenes/dead-node.js';
import { diskSwap } from '../../lab/demo/scenes/disk-swap.js';
import { hungReboot } from '../../lab/demo/scenes/hung-reboot.js';
import { rollingReboot } from '../../lab/demo/scenes/rolling-reboot.js';
import { serviceRestart } from '../../lab/demo/scenes/service-restart.js';
import { DEFAULT_KUBERNETES_VERSION, kubernetesPrograms } from '../../lab/install/kubernetes.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from '../../lab/install/system-packages.js';
import { Lab } from '../../lab/lab.js';
import { untilAborted } from '../../utils/abort.js';
import { messageOf } from '../../utils/errors.js';
import { paragraph, type Span } from '../terminal/layout.js';
import type { Screen } from '../terminal/screen.js';
import type { DemoFlags } from './command.js';
import { showCluster } from './view.js';

const SCENES: readonly Scene[] = [rollingReboot, serviceRestart, deadNode, hungReboot, diskSwap];

interface DemoOptions extends DemoFlags {
  readonly screen: Screen;
  readonly signal: AbortSignal;
}

function say(screen: Screen, text: Span | string, bullet?: string): void {
  screen.print(paragraph(text, Math.min(screen.width, 80), bullet));
}

function announce(screen: Screen, text: string): void {
  screen.print([[]]);
  say(screen, { text, tone: 'bold' });
}

async function play(scene: Scene, stage: Stage, screen: Screen): Promise<string> {
  announce(screen, `Scene ${SCENES.indexOf(scene) + 1} of ${SCENES.length}: ${scene.title}`);
  say(screen, scene.story);
  screen.print([[]]);
  const hide = showCluster(screen, stage.observer, stage.machines, stage.startedAt);
  try {
    return await scene.play(stage);
  } finally {
    hide();
  }
}

async function playAll(lab: Lab, observer: Observer, screen: Screen): Promise<string[]> {
  const results = [];
  for (const scene of SCENES) {
    try {
      results.push(await play(scene, new Stage(lab, observer), screen));
    } catch (cause) {
      lab.workspace.signal.throwIfAborted();
      const [fault = '', ...logs] = messageOf(cause).split('\n');
      screen.print(logs.map((text) => [{ text, tone: 'dim' }]));
      throw new Error(`the demo failed in "${scene.title}": ${fault}`, { cause });
    }
  }
  const denied = lab.requests().find(({ deniedByRbac }) => deniedByRbac);
  ensure(!denied, `the shipped RBAC refused a request: ${JSON.stringify(denied)}`);
  return results;
}

async function keepUp(lab: Lab, observer: Observer, { screen, signal, empty }: DemoOptions): Promise<void> {
  const lines = [...(await shellSetup(lab, observer)), ...(empty ? ['rekindle status'] : await thingsToTry(lab))];
  announce(screen, 'The cluster stays up until you press Ctrl-C. Try this in another terminal:');
  screen.print([[], ...lines.map((line) => [`  ${line}`]), []]);
  const hide = showCluster(screen, observer, [...lab.machines.values()], Date.now());
  await untilAborted(signal);
  hide();
}

/** Throws unless every scene really happened. It leaves nothing running. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const { screen, keep, skipScenes, empty, watchdogs, signal } = options;
  const install = { signal, say: (line: string) => screen.print([[line]]) };
  if (!watchdogs) await ensureSystemPrograms(FENCING_PROGRAMS, install);
  await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION, install);

  const startedAt = Date.now();
  say(screen, `Starting a real Kubernetes ${DEFAULT_KUBERNETES_VERSION} control plane on loopback ...`);
  const lab = await Lab.start({ ...install, nodeMonitorGraceSeconds: GRACE_SECONDS, renewalSeconds: RENEWAL_SECONDS });
  try {
    say(screen, 'Starting rekindle, three simulated machines, a web service and a database ...');
    await buildCluster(lab, watchdogs ? 'watchdog' : 'bmc');
    if (!empty) await configure(lab);
    const observer = new Observer(lab);
    await new Stage(lab, observer).untilSettled();

    if (!skipScenes && !empty) {
      const results = await playAll(lab, observer, screen);
      announce(screen, `All of that really happened, in ${seconds(Date.now() - startedAt)}:`);
      for (const text of results) say(screen, { text, tone: 'green' }, '  - ');
    }
    if (keep) await keepUp(lab, observer, options);
  } finally {
    await lab.stop();
  }
}
