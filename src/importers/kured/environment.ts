import { at, listAt, textAt } from './fields.js';
import type { ImportContext, Installation, SecretKey } from './installation.js';
import { unfilledIn } from './variables.js';

/** The text of a setting, as far as it is known. */
export interface Value {
  readonly text: string;
  /** Variables in it that have no value. */
  readonly unknown: readonly string[];
  /** Set if all of it is one key of a Secret. */
  readonly secret?: SecretKey;
  /** Some of it comes from a Secret. */
  readonly isSensitive?: boolean;
}

export type Environment = ReadonlyMap<string, Value>;

const REFERENCE = /\$\$|\$\(([\w.-]{1,253})\)/g;
const MAX_VALUE_LENGTH = 65_536;

/** A Secret's value is never used, even when it is at hand, so that it cannot end up in the policy. */
function outsideValue(name: string, secret: SecretKey | undefined, { variables }: ImportContext): Value {
  const text = variables.get(name);
  return { text: text ?? '', unknown: text === undefined ? [name] : [], secret, isSensitive: secret !== undefined };
}

/** Expands `$(NAME)` as the kubelet does, which leaves a name that it does not know as it is. */
export function expand(text: string, environment: Environment, context: ImportContext): Value {
  const whole = environment.get(/^\$\((.+)\)$/.exec(text)?.[1] ?? '');
  if (whole) return whole;
  const unknown = new Set(unfilledIn(text, context));
  let isSensitive = false;
  let length = text.length;
  const expanded = text.replace(REFERENCE, (all, name?: string) => {
    if (name === undefined) return '$';
    const value = environment.get(name);
    length += value?.text.length ?? 0;
    if (!value || length > MAX_VALUE_LENGTH) return context.variables.get(name) ?? all;
    for (const inner of value.unknown) unknown.add(inner);
    isSensitive ||= value.isSensitive === true;
    return value.text;
  });
  if (length > MAX_VALUE_LENGTH) context.findings.fail('a setting', `is longer than ${MAX_VALUE_LENGTH} characters`);
  return { text: expanded, unknown: [...unknown], isSensitive };
}

function fromSource(source: unknown, context: ImportContext): [string, Value][] {
  const isSecret = at(source, 'secretRef') !== undefined;
  const [kind, field] = isSecret ? ['Secret', 'secretRef'] : ['ConfigMap', 'configMapRef'];
  const name = textAt(source, `${field}.name`) ?? '';
  const data = context.dataOf(kind, name);
  if (!data) context.missing('envFrom', `${kind} ${name}`);
  return [...(data ?? [])].map(([key, text]) => {
    const variable = (textAt(source, 'prefix') ?? '') + key;
    return [
      variable,
      isSecret ? outsideValue(variable, { name, key }, context) : { text, unknown: unfilledIn(text, context) },
    ];
  });
}

function fromReference(variable: string, source: unknown, context: ImportContext): Value {
  const keyIn = (field: string): SecretKey | undefined => {
    const [name, key] = [textAt(source, `${field}.name`), textAt(source, `${field}.key`)];
    return name && key ? { name, key } : undefined;
  };
  const inConfigMap = keyIn('configMapKeyRef');
  const text = inConfigMap && context.dataOf('ConfigMap', inConfigMap.name)?.get(inConfigMap.key);
  if (text === undefined) return outsideValue(variable, keyIn('secretKeyRef'), context);
  return { text, unknown: unfilledIn(text, context) };
}

export function environmentOf(
  { container, secretVariables = new Map() }: Installation,
  context: ImportContext,
): Environment {
  const environment = new Map(listAt(container, 'envFrom').flatMap((source) => fromSource(source, context)));
  for (const [name, secret] of secretVariables) environment.set(name, outsideValue(name, secret, context));
  for (const entry of listAt(container, 'env')) {
    const [name = '', source] = [textAt(entry, 'name'), at(entry, 'valueFrom')];
    environment.set(
      name,
      source ? fromReference(name, source, context) : expand(textAt(entry, 'value') ?? '', environment, context),
    );
  }
  return environment;
}
