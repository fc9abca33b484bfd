import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { z } from 'zod';
import type { Change, FileChange } from '../../api/change.js';
import { messageOf } from '../../utils/errors.js';
import { type Manifest, ManifestError } from '../../utils/manifests.js';
import { isRecord, sameJson } from '../../utils/merge-patch.js';
import { compareText } from '../../utils/text.js';
import { decodeDataUrl, MAX_CONTENT_BYTES } from './data-url.js';

// Loose objects keep the fields that we do not know, and a change in any of those means a reboot.
const text = z.string().nullish();
const name = z.string().min(1);
const list = <T extends z.ZodType>(item: T): z.ZodOptional<z.ZodNullable<z.ZodArray<T>>> => z.array(item).nullish();
const account = z.looseObject({ id: z.int().nullish(), name: text }).nullish();
const contents = z.looseObject({ source: text, compression: z.enum(['', 'gzip']).nullish() });
const file = z.looseObject({
  path: z.string().startsWith('/', 'must be an absolute path'),
  mode: z.int().min(0).max(0o7777).nullish(),
  user: account,
  group: account,
  contents: contents.nullish(),
  append: z.union([z.boolean(), list(contents)]).optional(),
});
const unit = z.looseObject({
  name,
  contents: text,
  enabled: z.boolean().nullish(),
  mask: z.boolean().nullish(),
  dropins: list(z.looseObject({ name, contents: text })),
});
const user = z.looseObject({
  name: name.regex(/^(?!\.\.?$)[^/]+$/, 'must be a user name'),
  sshAuthorizedKeys: list(z.string()),
});
const config = z.looseObject({
  ignition: z.looseObject({ version: text }).nullish(),
  storage: z.looseObject({ files: list(file) }).nullish(),
  systemd: z.looseObject({ units: list(unit) }).nullish(),
  passwd: z.looseObject({ users: list(user) }).nullish(),
});
const machineConfig = z.looseObject({
  spec: z.looseObject({
    config: config.nullish(),
    kernelArguments: list(z.string()),
    kernelType: text,
    osImageURL: text,
    fips: z.boolean().nullish(),
    extensions: list(z.string()),
  }),
});

type Aspects = Readonly<Record<string, unknown>>;

interface Item extends Pick<Change, 'kind' | 'name'> {
  readonly aspects: Aspects;
}

/** What a MachineConfig does to a node, free of how it was spelt. */
export type MachineState = ReadonlyMap<string, Item>;

/** Ignition's tools write empty objects and lists where people leave the field out. */
function withoutEmpties(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmpties) : undefined;
  if (!isRecord(value)) return value ?? undefined;
  const members = Object.entries(value).map(([key, member]) => [key, withoutEmpties(member)] as const);
  const kept = members.filter(([, member]) => member !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function unlessRoot(owner: z.output<typeof account>): unknown {
  const { id, name: ownerName, ...rest } = owner ?? {};
  return withoutEmpties({ ...rest, id: id === 0 ? null : id, name: ownerName === 'root' ? null : ownerName });
}

class Reader {
  readonly items = new Map<string, Item>();
  readonly #manifest: Manifest;
  #bytesLeft = MAX_CONTENT_BYTES;

  constructor(manifest: Manifest) {
    this.#manifest = manifest;
  }

  fault(path: string, problem: string): ManifestError {
    return new ManifestError(this.#manifest.file, this.#manifest.lineOf(path), `${path || 'the document'}: ${problem}`);
  }

  add(path: string, item: Item): void {
    const key = `${item.kind} ${item.name}`;
    if (this.items.has(key)) throw this.fault(path, `${item.name} is defined twice`);
    this.items.set(key, item);
  }

  /** Fields that no rule can cover. */
  others(prefix: string, fields: Aspects, normalise = withoutEmpties): void {
    for (const [key, raw] of Object.entries(fields)) {
      const value = normalise(raw) ?? undefined;
      if (value !== undefined) this.add(prefix + key, { kind: 'Other', name: prefix + key, aspects: { value } });
    }
  }

  file(at: string, { path, mode, user: owner, group, contents: body, append, ...rest }: z.output<typeof file>): void {
    const { overwrite, filesystem, ...unknown } = rest;
    const aspects = {
      content: this.#content(`${at}.contents`, body ?? {}),
      append: Array.isArray(append) ? append.map((part, i) => this.#content(`${at}.append[${i}]`, part)) : append || [],
      mode: mode ?? 0o644,
      owner: [unlessRoot(owner), unlessRoot(group)],
    };
    const clean = posix.normalize(path);
    this.add(at, { kind: 'File', name: clean, aspects });
    this.others(`file ${clean}: `, { ...unknown, filesystem: filesystem === 'root' ? null : filesystem });
    const { source, compression, verification, httpHeaders, ...unknownInBody } = body ?? {};
    this.others(`file ${clean}: contents.`, unknownInBody);
  }

  unit(
    at: string,
    { name: unitName, contents: body, enabled, mask, dropins, ...unknown }: z.output<typeof unit>,
  ): void {
    const sorted = (dropins ?? []).toSorted((a, b) => compareText(a.name, b.name));
    const aspects = {
      content: body ?? '',
      enabled: enabled ?? undefined,
      mask: mask ?? false,
      'drop-ins': sorted.map((dropin) => [dropin.name, dropin.contents ?? '']),
    };
    this.add(at, { kind: 'Unit', name: unitName, aspects });
    this.others(`unit ${unitName}: `, unknown);
    for (const { name: dropin, contents: _, ...rest } of sorted) this.others(`unit ${unitName}: ${dropin}: `, rest);
  }

  user(at: string, { name: userName, sshAuthorizedKeys, ...unknown }: z.output<typeof user>): void {
    // `core` is always there. Naming any other user creates it.
    this.others(`user ${userName}: `, { ...unknown, name: userName === 'core' ? null : userName });
    const keys = [...new Set(sshAuthorizedKeys?.map((key) => key.trim()))].sort();
    const path = `${userName === 'root' ? '/root' : `/home/${userName}`}/.ssh/authorized_keys`;
    if (keys.length > 0) this.add(at, { kind: 'File', name: path, aspects: { 'SSH keys': keys } });
  }

  #content(at: string, body: z.output<typeof contents>): unknown {
    const source = body.source || 'data:,';
    // We fetch nothing, so a remote file is the same only while all that is said about it is.
    if (!/^data:/i.test(source)) return withoutEmpties({ ...body, compression: body.compression || null });
    try {
      const bytes = decodeDataUrl(source, body.compression === 'gzip', this.#bytesLeft);
      this.#bytesLeft -= bytes.length;
      return createHash('sha256').update(bytes).digest('hex');
    } catch (error) {
      throw this.fault(`${at}.source`, messageOf(error));
    }
  }
}

function readIgnition(
  reader: Reader,
  { ignition, storage, systemd, passwd, ...unknown }: z.output<typeof config>,
): void {
  const { version, ...restOfIgnition } = ignition ?? {};
  const { files, ...restOfStorage } = storage ?? {};
  const { units, ...restOfSystemd } = systemd ?? {};
  const { users, ...restOfPasswd } = passwd ?? {};
  files?.forEach((entry, i) => reader.file(`spec.config.storage.files[${i}]`, entry));
  units?.forEach((entry, i) => reader.unit(`spec.config.systemd.units[${i}]`, entry));
  users?.forEach((entry, i) => reader.user(`spec.config.passwd.users[${i}]`, entry));
  reader.others('spec.config.', unknown);
  reader.others('spec.config.ignition.', restOfIgnition);
  reader.others('spec.config.storage.', restOfStorage);
  reader.others('spec.config.systemd.', restOfSystemd);
  reader.others('spec.config.passwd.', restOfPasswd);
}

/** Throws only `ManifestError`. */
export function readMachineConfig(manifest: Manifest): MachineState {
  const reader = new Reader(manifest);
  const parsed = machineConfig.safeParse(manifest.value);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw reader.fault(z.core.toDotPath(issue?.path ?? []), issue?.message ?? 'is not valid');
  }
  const { apiVersion, kind, metadata, status, spec, ...beside } = parsed.data;
  const {
    config: ignition,
    kernelArguments,
    kernelType,
    osImageURL,
    fips,
    extensions,
    baseOSExtensionsContainerImage,
    ...unknown
  } = spec;
  reader.others('spec.', {
    kernelArguments,
    kernelType: kernelType === 'default' ? null : kernelType || null,
    osImageURL: osImageURL || null,
    baseOSExtensionsContainerImage: baseOSExtensionsContainerImage || null,
    fips: fips || null,
    extensions: extensions?.toSorted(),
  });
  // Here even an empty value may mean something.
  reader.others('spec.', unknown, (value) => value);
  reader.others('', beside, (value) => value);
  readIgnition(reader, ignition ?? {});
  return reader.items;
}

export function machineChanges(before: MachineState, after: MachineState): FileChange[] {
  const items = [...new Map([...before, ...after])].sort(([a], [b]) => compareText(a, b));
  return items.flatMap(([key, { kind, name: itemName }]): FileChange[] => {
    const [old, now] = [before.get(key)?.aspects, after.get(key)?.aspects];
    if (!old || !now) return [{ kind, name: itemName, change: old ? 'Removed' : 'Added' }];
    const differing = Object.keys({ ...old, ...now }).filter((aspect) => !sameJson(old[aspect], now[aspect]));
    const detail = kind === 'Other' ? undefined : differing.join(', ');
    return differing.length > 0 ? [{ kind, name: itemName, change: 'Modified', detail }] : [];
  });
}
