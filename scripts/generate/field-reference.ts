import type { KindDefinition } from '../../src/api/kind.js';
import { type JsonSchema, openApiSchema } from './crd.js';

function itemsOf({ items }: JsonSchema): JsonSchema | undefined {
  return typeof items === 'object' && !Array.isArray(items) ? items : undefined;
}

function typeOf(schema: JsonSchema): string {
  const items = itemsOf(schema);
  if (items) return `list of ${typeOf(items)}`;
  if (schema.enum) return schema.enum.map((value) => `\`${String(value)}\``).join(', ');
  if (schema['x-kubernetes-int-or-string']) return 'integer or string';
  if (typeof schema.additionalProperties === 'object') return `map to ${typeOf(schema.additionalProperties)}`;
  if (schema.format === 'date-time') return 'time';
  return schema.pattern?.includes('(ns|us|') ? 'duration' : String(schema.type);
}

function rows(parent: JsonSchema, prefix: string): string[] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, schema]) => {
    if (typeof schema !== 'object') return [];
    const path = prefix + name;
    const shown = typeof schema.default === 'object' ? undefined : JSON.stringify(schema.default);
    const fallback = parent.required?.includes(name) ? 'required' : ((shown && `\`${shown}\``) ?? '');
    const meaning = (schema.description ?? '').replaceAll('|', '\\|');
    const items = itemsOf(schema);
    // These have Kubernetes' usual members.
    const members = path === 'status.conditions' ? [] : rows(items ?? schema, `${path}${items ? '[]' : ''}.`);
    return [...(prefix ? [`| \`${path}\` | ${typeOf(schema)} | ${fallback} | ${meaning} |`] : []), ...members];
  });
}

function section({ resource, description, schema }: KindDefinition): string {
  return [
    `## ${resource.kind}\n`,
    `\`${resource.apiVersion}\`, ${resource.namespaced ? 'namespaced' : 'cluster-scoped'}. ${description}\n`,
    '| Field | Type | Default | Meaning |',
    '| --- | --- | --- | --- |',
    ...rows(openApiSchema(schema), ''),
  ].join('\n');
}

export function fieldReference(kinds: readonly KindDefinition[]): string {
  const introduction =
    "# Field reference\n\nMade from the schemas in `src/api` by `npm run generate`. Durations are Go's (`90s`, `1h30m`). " +
    'The kinds of `rekindle.dev` also take `d` for 24 hours. A limit of `0s` is no limit. Times are RFC 3339.';
  return `${[introduction, ...kinds.map(section)].join('\n\n')}\n`;
}
