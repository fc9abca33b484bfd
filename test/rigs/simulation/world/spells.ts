/** The times in which something was so. */
export class Spells {
  readonly #list: { readonly from: number; to: number }[] = [];

  /** Spells begin in order, and may overlap. */
  add(from: number, to: number): void {
    const last = this.#list.at(-1);
    if (last && last.to >= from) last.to = Math.max(last.to, to);
    else this.#list.push({ from, to });
  }

  /** Ends the last one early. */
  end(at: number): void {
    const last = this.#list.at(-1);
    if (last) last.to = Math.min(last.to, at);
  }

  get lastEnd(): number {
    return this.#list.at(-1)?.to ?? -Infinity;
  }

  /** For each that falls between these times, how much of it does. */
  lengthsWithin(from: number, to: number): number[] {
    return this.#list.map((one) => Math.min(one.to, to) - Math.max(one.from, from)).filter((ms) => ms >= 0);
  }

  touches(from: number, to: number): boolean {
    return this.lengthsWithin(from, to).length > 0;
  }

  covers(from: number, to: number): boolean {
    return this.#list.some((one) => one.from <= from && one.to >= to);
  }
}
