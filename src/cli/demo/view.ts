import type { Node } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import { DATABASE } from '../../lab/demo/cluster.js';
import { isOutOfService, type Observer, type Sighting } from '../../lab/demo/observer.js';
import { seconds } from '../../lab/demo/scene.js';
import type { Machine } from '../../lab/machine/machine.js';
import { stateSpan } from '../status/view.js';
import { headings, type Line, type Span, type Tone } from '../terminal/layout.js';
import type { Screen } from '../terminal/screen.js';

const WORDING: Readonly<Record<Sighting['what'], readonly [string, Tone?]>> = {
  cordoned: ['cordoned', 'yellow'],
  uncordoned: ['uncordoned', 'green'],
  'not-ready': ['not Ready', 'red'],
  ready: ['Ready', 'green'],
  'out-of-service': ['tainted out-of-service', 'yellow'],
  'in-service': ['out-of-service taint removed', 'green'],
  'pod-gone': ['gone', 'dim'],
  'pod-ready': ['running', 'dim'],
  provoked: ['you provoke:', 'bold'],
  systemctl: ['the agent runs systemctl'],
  'reboot-command': ['the agent runs the reboot command'],
  boot: ['booted'],
  crash: ['the machine freezes', 'red'],
  'power-off': ['switched off', 'yellow'],
  'watchdog-reset': ['reset by its watchdog', 'red'],
  'power-on': ['switched on'],
};

/** Sightings of pods share a line until none has come for this long. */
const QUIET_MS = 700;

// Fixed, so that the columns stand still.
const WIDTHS = [8, 9, 34, 11];

function nodeSpan(node: Node | undefined): Span {
  if (!node) return { text: 'no Node', tone: 'red' };
  const marks = [node.spec?.unschedulable && 'cordoned', isOutOfService(node) && 'out-of-service'].filter(Boolean);
  const text = [isReady(node) ? 'Ready' : 'NotReady', ...marks].join(',');
  if (!isReady(node)) return { text, tone: 'red' };
  return { text, tone: marks.length > 0 ? 'yellow' : 'green' };
}

function machineRow({ name, state }: Machine, observer: Observer): Span[] {
  const apps = observer.podsOn(name).map(({ metadata }) => metadata.labels?.app ?? metadata.name);
  const count = (app: string): string => `${apps.filter((each) => each === app).length} ${app}`;
  return [
    { text: name },
    { text: state, tone: ({ running: 'green', booting: 'yellow', hung: 'red', off: 'red' } as const)[state] },
    nodeSpan(observer.nodes.get(name)),
    stateSpan(observer.nodeReboots.get(name)?.status?.phase ?? 'Idle'),
    { text: [...new Set(apps)].sort().map(count).join(', ') },
  ];
}

function padded(row: readonly Span[]): Line {
  return row.map(({ text, tone }, column) => ({ text: text.padEnd(WIDTHS[column] ?? 0), tone }));
}

/** One line for each sighting, but one for all the database's pods that did the same on one node. */
function sightingLines(sightings: readonly Sighting[], since: number): Line[] {
  const ofDatabase = sightings.filter(({ app }) => app === DATABASE);
  return sightings.flatMap((sighting) => {
    const { what, node, pod, app, detail, at } = sighting;
    const alike = app === DATABASE ? ofDatabase.filter((each) => each.what === what && each.node === node) : [sighting];
    if (sighting !== alike.at(-1)) return [];
    const [words, tone] = WORDING[what];
    const subject = alike.length > 1 ? `${alike.length} pods of ${DATABASE} are` : pod && `pod ${pod} is`;
    const text = [subject, words, detail].filter(Boolean).join(' ');
    return [[{ text: seconds(at - since).padStart(9), tone: 'dim' }, `  ${node}  `, { text, tone }]];
  });
}

/** Prints the sightings and keeps the table of nodes current, until the function that it gives is called. */
export function showCluster(
  screen: Screen,
  observer: Observer,
  machines: readonly Machine[],
  since: number,
): () => void {
  const pending: Sighting[] = [];
  const flush = (): void => {
    if (pending.length > 0) screen.print(sightingLines(pending.splice(0), since));
  };
  observer.onSighting = (sighting) => {
    pending.push(sighting);
    if (!sighting.pod) flush();
  };
  const title = headings('NODE', 'MACHINE', 'KUBERNETES', 'REKINDLE', 'PODS');
  const timer = setInterval(() => {
    if (Date.now() - (pending.at(-1)?.at ?? 0) > QUIET_MS) flush();
    screen.show([[], ...[title, ...machines.map((machine) => machineRow(machine, observer))].map(padded)]);
  }, 100);
  return () => {
    clearInterval(timer);
    observer.onSighting = () => undefined;
    flush();
    screen.show([]);
  };
}
