import assert from 'node:assert/strict';
import { defaultEntry, imageOfEntry, parseGrubMenu, UnreadableMenuError } from '../../src/agent/host/grub-menu.js';
import { parseNeedrestart, UnreadableOutputError } from '../../src/agent/host/needrestart-output.js';
import { parseDestination } from '../../src/api/receivers/destination.js';
import { UrlError } from '../../src/api/receivers/service-url.js';
import { formatTimeOfDay, parseDate, parseTimeOfDay, parseWeekday } from '../../src/decisions/calendar/spellings.js';
import { headline } from '../../src/decisions/notices/headline.js';
import { labelKeyProblem, matches, parseSelector } from '../../src/decisions/selector.js';
import { agentInput } from '../../src/fence/agents/input.js';
import { parseMetadata } from '../../src/fence/agents/parse-metadata.js';
import { MetadataError } from '../../src/fence/metadata.js';
import { fillNodeName, readSettings } from '../../src/fence/option-sources.js';
import { ApiError, UnreadableWatchError } from '../../src/kube/api-error.js';
import { watchDecoder } from '../../src/kube/watch-stream.js';
import { DAY, formatDuration, parseDuration } from '../../src/utils/duration.js';
import { parseTimestamp } from '../../src/utils/timestamp.js';

interface Target {
  readonly samples: readonly string[];
  /** Whether the parser accepts the text. It throws if the parser crashes, or its result is unsound. */
  readonly check: (text: string) => boolean;
}

/** False if it throws one of the errors by which the parser refuses its input. */
function accepts(parse: () => unknown, ...refusals: readonly (new (...args: never[]) => Error)[]): boolean {
  try {
    parse();
    return true;
  } catch (error) {
    if (refusals.some((refusal) => error instanceof refusal)) return false;
    throw error;
  }
}

const METADATA = `<resource-agent name="fence_x"><longdesc>1 < 2</longdesc><parameters>
<parameter name="ip"><getopt mixed="-a, --ip=[ip]"/><content type="string"/></parameter>
<parameter name="password"/><parameter name="password_script"/><parameter name="action"/>
</parameters><actions><action name="on" automatic="0"/><action name="off"/></actions></resource-agent>`;
const RULES = { agent: 'fence_x', metadata: parseMetadata(METADATA), allowedOptions: [] };

const MESSAGE = { event: 'drain', policy: 'all', time: '2026-01-05T10:00:00Z', headline: 'Draining node a' } as const;

function decodeInPieces(bytes: Buffer, size: number): unknown[] {
  const seen: unknown[] = [];
  const decode = watchDecoder((event) => seen.push(event.type));
  const feed = (): void => {
    for (let start = 0; start < bytes.length; start += size) decode(bytes.subarray(start, start + size));
  };
  return [accepts(feed, ApiError, UnreadableWatchError), ...seen];
}

export const TARGETS: Readonly<Record<string, Target>> = {
  selectors: {
    samples: ['app=batch,phase notin (idle, done)', '!example.com/spot, tier in (a)', 'a!=b,c==d,e', 'rank>2'],
    check(text) {
      const { selector, problem } = parseSelector(text);
      assert.notEqual(selector === undefined, problem === undefined);
      assert.ok((problem ?? '').length < 1000);
      for (const { key } of selector ?? []) assert.equal(labelKeyProblem(key), undefined);
      if (selector) matches(selector, { app: 'batch' });
      return selector !== undefined;
    },
  },
  durations: {
    samples: ['1h30m', '2.5s', '0', '100ms', '.5h1µs'],
    check(text) {
      const ms = parseDuration(text);
      if (ms !== undefined) assert.ok(ms >= 0 && Math.abs((parseDuration(formatDuration(ms)) ?? NaN) - ms) <= 1);
      return ms !== undefined;
    },
  },
  times: {
    samples: ['22:00', '10:30:15 pm', '24:00', '2026-12-20', 'Mon', '2026-01-05T10:00:00.000Z'],
    check(text) {
      const [time, date, day, stamp] = [
        parseTimeOfDay(text),
        parseDate(text),
        parseWeekday(text),
        parseTimestamp(text),
      ];
      if (time !== undefined) assert.equal(parseTimeOfDay(formatTimeOfDay(time)), time);
      if (date !== undefined) assert.ok(date % DAY === 0 && new Date(date).toISOString().startsWith(text.trim()));
      assert.ok([time, date, day, stamp].every((value) => value === undefined || Number.isInteger(value)));
      return (time ?? date ?? day ?? stamp) !== undefined;
    },
  },
  templates: {
    samples: ['bmc-{{.NodeName}}.example.com', 'a {{- .NodeName -}} b', 'Draining %s at 100%%, %[1]q'],
    check(text) {
      // A name is text, even if it looks like a pattern.
      const name = '$&%s';
      const filled = [fillNodeName(text, name), headline({ kind: 'drain', node: name }, { drain: `${text}.` })];
      if (text.includes('{{.NodeName}}')) assert.ok(filled[0]?.includes(name));
      for (const result of filled) assert.ok(result.length <= 4 * text.length + 1);
      return filled[0] !== text;
    },
  },
  'agent-options': {
    samples: ['--ip=10.0.0.1', '-a=bmc-{{.NodeName}}', 'password=" s3cret"', '--password-script=/bin/x', 'action=off'],
    check(text) {
      const [key = '', ...rest] = text.split('=');
      const entry = { key, value: rest.join('='), path: 'spec' };
      const { values, faults } = readSettings([entry], { nodeName: 'a', isShared: true }, RULES);
      assert.equal(values.size + faults.length, 1);
      for (const [name, { value }] of values) {
        assert.match(agentInput({ [name]: value }, 'status'), /^(ip|password|action)=[^\n\r\0]*\naction=status\n$/);
      }
      return values.size > 0;
    },
  },
  'agent-metadata': {
    samples: [METADATA],
    check: (text) => accepts(() => parseMetadata(text), MetadataError),
  },
  'notification-urls': {
    samples: [
      ...['slack://bot@T01/B02/s3cret?color=good', 'slack://xoxb:1-2-s3cret@C01', 'discord://s3cret@123?thread_id=9'],
      ...['telegram://42:s3cret@telegram?chats=-1:7', 'mattermost://bot@chat.invalid:8065/s3cret/ops'],
      ...['gotify://push.invalid/As3cret?priority=5', 'ntfy://ada:s3cret@ntfy.invalid/nodes?title=x&tags=a,b'],
      ...['smtp://ada:s3cret@mail.invalid:587/?from=a@b.invalid&to=c@d.invalid', 'pushover://shoutrrr:s3cret@user'],
      ...['generic://hook.invalid/s3cret?template=json&@X-Key=1&$a=b', 'https://hook.invalid/s3cret'],
      ...[
        'rocketchat://chat.invalid/id/s3cret/ops',
        'googlechat://chat.invalid/v1/spaces/A/messages?key=k&token=s3cret',
      ],
    ],
    check: (text) =>
      accepts(() => {
        for (const request of parseDestination(Buffer.from(text))(MESSAGE)) {
          if (!('url' in request)) continue;
          assert.match(new URL(request.url).protocol, /^https?:$/);
          assert.doesNotMatch(Object.entries(request.headers).flat().join(), /[\r\n\0]/);
        }
      }, UrlError),
  },
  needrestart: {
    samples: [
      ['VER: 3.6', 'KCUR: 6.1.0-40', 'KEXP: 6.1.0-41', 'KSTA: 3', 'UCSTA: 2', 'UCCUR: 0x2a', 'UCEXP: 0x2b'],
      ['VER: 3.11', 'SVC: cron.service', 'SVC: systemd-manager', 'SESS: root @ session #1'],
    ].map((lines) => lines.map((line) => `NEEDRESTART-${line}\n`).join('')),
    check: (text) =>
      accepts(() => {
        const { services, kernel } = parseNeedrestart(text);
        // No stale service and no old kernel goes missing from an output that is accepted.
        for (const [, name = ''] of text.matchAll(/^NEEDRESTART-SVC: (\S+)$/gm)) assert.ok(services.includes(name));
        if (text.includes('\nNEEDRESTART-KSTA: 3\n')) assert.equal(kernel?.state, 'old');
      }, UnreadableOutputError),
  },
  'grub-menu': {
    samples: [
      `set default="1>b"\nmenuentry 'A' {\nlinux /a\n}\nsubmenu 'B' {\nmenuentry 'B' --id 'b' {\nlinux /b ro\n}\n}\n`,
      'if [ "${next_entry}" ] ; then\nset default="${next_entry}"\nelse\nset default=0\nfi\nmenuentry A {\nlinux /a\n}\n',
    ],
    check: (text) =>
      accepts(() => {
        const menu = parseGrubMenu(text);
        assert.ok(text.includes(imageOfEntry(menu, defaultEntry(menu, '') ?? '') ?? ''));
      }, UnreadableMenuError),
  },
  'watch-stream': {
    samples: [
      '{"type":"ADDED","object":{"metadata":{"name":"é","resourceVersion":"1"}}}\n'.repeat(2),
      '{"type":"ERROR","object":{"code":410,"details":{"causes":[{"reason":"x"}]}}}\n',
    ],
    check(text) {
      const bytes = Buffer.from(text);
      const whole = decodeInPieces(bytes, bytes.length);
      assert.deepEqual(decodeInPieces(bytes, 1 + (bytes.length >> 6)), whole);
      return whole[0] === true;
    },
  },
};
