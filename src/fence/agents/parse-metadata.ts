import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import { type AgentMetadata, type AgentOption, MetadataError, plainName } from '../metadata.js';

const MAX_LENGTH = 256 * 1024;
const NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

// An element with no attributes and no children is parsed as a string.
const element = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> =>
  z.preprocess((value) => (typeof value === 'object' ? value : {}), z.object(shape));

const parameter = z.object({
  name: z.string().regex(NAME),
  deprecated: z.string().optional(),
  getopt: element({ mixed: z.string().optional() }).optional(),
  content: element({ type: z.string().optional(), default: z.string().optional() }).optional(),
});
type Parameter = z.output<typeof parameter>;

const document = z.object({
  'resource-agent': z.object({
    parameters: element({ parameter: z.array(parameter).default([]) }).optional(),
    actions: z.object({ action: z.array(z.object({ name: z.string(), automatic: z.string().optional() })) }),
  }),
});

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  processEntities: false,
  parseTagValue: false,
  isArray: (name, _path, _isLeaf, isAttribute) => !isAttribute && (name === 'parameter' || name === 'action'),
});

function longOptionOf({ name, getopt }: Parameter): string {
  return /--[\w.-]+/.exec(getopt?.mixed ?? '')?.[0] ?? `--${name.replaceAll('_', '-')}`;
}

/** Parameters that share a long option are one option under its old and new names. */
function toOptions(parameters: readonly Parameter[]): AgentOption[] {
  const options = new Map<string, AgentOption>();
  const presentFirst = parameters.toSorted((a, b) => Number(a.deprecated === '1') - Number(b.deprecated === '1'));
  for (const entry of presentFirst) {
    const { name, getopt, content } = entry;
    const longOption = longOptionOf(entry);
    const short = /^-\w\b/.exec(getopt?.mixed ?? '') ?? [];
    const first = options.get(longOption);
    const aliases = [...new Set([...(first?.aliases ?? []), plainName(name), plainName(longOption), ...short])];
    const option = first ?? { name, longOption, isFlag: content?.type === 'boolean', default: content?.default };
    options.set(longOption, { ...option, aliases });
  }
  return [...options.values()];
}

/** Descriptions may hold a bare `<`, so they are cut out. One with no end tag matches the rest, which keeps this linear. */
const DESCRIPTION = /<(shortdesc|longdesc)\b[^<>]*(?<!\/)>[^]*?(<\/\1>|$)/g;

function parseXml(xml: string): unknown {
  try {
    return parser.parse(xml.replace(DESCRIPTION, ''));
  } catch (cause) {
    throw new MetadataError('its metadata is not well-formed XML', { cause });
  }
}

/** Reads what an agent prints for the action `metadata`. Throws a `MetadataError`. */
export function parseMetadata(text: string): AgentMetadata {
  if (text.length > MAX_LENGTH) throw new MetadataError('its metadata is longer than 256 KiB');
  // Some agents print warnings first.
  const start = text.indexOf('<resource-agent');
  if (start < 0) throw new MetadataError('it printed no metadata');
  if (!text.includes('</resource-agent>', start)) throw new MetadataError('its metadata is cut short');
  const parsed = document.safeParse(parseXml(text.slice(start)));
  if (!parsed.success) throw new MetadataError('its metadata does not list its parameters and actions');
  const { parameters, actions } = parsed.data['resource-agent'];
  return {
    options: toOptions(parameters?.parameter ?? []),
    actions: actions.action.map(({ name }) => name),
    isFabric: actions.action.some(({ name, automatic }) => name === 'on' && automatic === '1'),
  };
}
