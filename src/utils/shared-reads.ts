/** Lets all who ask for the same thing while it is being read share that one read. It keeps no result. */
export class SharedReads<T> {
  readonly #running = new Map<string, Promise<T>>();

  read(key: string, start: () => Promise<T>): Promise<T> {
    const reading = this.#running.get(key) ?? start().finally(() => this.#running.delete(key));
    this.#running.set(key, reading);
    return reading;
  }
}
