import { createHash } from 'node:crypto';
import type { History } from '../../../insight/report/disruptions.js';
import { CLAIMED_NOTE, coverage, toMinute } from '../../../insight/report/phrases.js';
import type { Standings } from '../../../insight/report/standing.js';
import { deadlinesSection, nodesSection } from './deadlines.js';
import { disruptionsSection, timelinesSection } from './history.js';
import { Markup, markup } from './markup.js';
import { STYLE } from './style.js';

interface PageFacts {
  readonly server: string;
  readonly warnings: readonly string[];
  readonly standings: Standings;
  /** Unset for `--nodes`. */
  readonly history?: History;
}

/** One file that loads nothing and runs nothing. */
export function page({ server, warnings, standings, history }: PageFacts): string {
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  const title = history ? 'Patching and disruptions' : 'Kernels, uptimes and deadlines';
  const made = toMinute(standings.at);
  const timelines = history && timelinesSection(history, standings);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}, ${made} UTC</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
<p class="soft">Made by rekindle on ${made} for the cluster at ${server}. All times are UTC.</p>
${history && markup`<p>${coverage(history)}</p>`}
<p>${CLAIMED_NOTE}</p>
${warnings.map((text) => markup`<p class="warning">${text}</p>`)}
${deadlinesSection(standings)}${history && disruptionsSection(history, standings)}${timelines ?? nodesSection(standings)}</body>
</html>
`.source;
}
