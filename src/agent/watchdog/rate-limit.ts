import { MINUTE, SECOND } from '../../utils/duration.js';

/** A node asks every two seconds, and a witness has at most 16 nodes, which may share an address. */
const PER_SECOND = 20;
const MAX_HOSTS = 32;
const FORGET_AFTER_MS = MINUTE;

/** Bounds the signing that strangers can cause. A newcomer never pushes out a host that asks regularly. */
export class RateLimit {
  readonly #hosts = new Map<string, { since: number; count: number }>();
  #sweptAt = -Infinity;

  allows(host: string, now: number): boolean {
    if (now - this.#sweptAt >= SECOND) this.#sweep(now);
    const known = this.#hosts.get(host);
    if (known && now - known.since < SECOND) return ++known.count <= PER_SECOND;
    if (!known && this.#hosts.size >= MAX_HOSTS) return false;
    this.#hosts.set(host, { since: now, count: 1 });
    return true;
  }

  #sweep(now: number): void {
    this.#sweptAt = now;
    for (const [host, { since }] of this.#hosts) if (now - since >= FORGET_AFTER_MS) this.#hosts.delete(host);
  }
}
