import { DAY, HOUR, MINUTE, SECOND } from '../utils/duration.js';
import { parseTimestamp } from '../utils/timestamp.js';

const UNITS = [
  [DAY, 'd', HOUR, 'h'],
  [HOUR, 'h', MINUTE, 'm'],
  [MINUTE, 'm', SECOND, 's'],
] as const;

/** Two units while the first is below ten, else one: `45s`, `3m20s`, `12m`, `2d5h`. */
export function roughly(ms: number): string {
  for (const [size, name, smallSize, smallName] of UNITS) {
    if (ms < size) continue;
    const [whole, rest] = [Math.floor(ms / size), Math.floor((ms % size) / smallSize)];
    return `${whole}${name}${whole < 10 && rest > 0 ? `${rest}${smallName}` : ''}`;
  }
  return `${Math.max(0, Math.floor(ms / SECOND))}s`;
}

/** Empty if there is no such time. */
export function age(timestamp: string | undefined, now: number): string {
  const then = parseTimestamp(timestamp);
  return then === undefined ? '' : roughly(now - then);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** `Reboot`, or `Restart kubelet.service`. */
export function actionName({ type, unit }: { readonly type: string; readonly unit?: string }): string {
  return unit ? `${type} ${unit}` : type;
}

const collator = new Intl.Collator('en', { numeric: true });

/** `node-2` comes before `node-10`. */
export function compareNames(a: string, b: string): number {
  return collator.compare(a, b);
}
