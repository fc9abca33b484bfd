import { truncate } from '../utils/text.js';

/** What an import has to tell. With any error it gives no policy. No message may hold a URL: it may be a secret. */
export class Findings {
  readonly warnings = new Set<string>();
  readonly errors = new Set<string>();

  /** `origin` is the setting as the user wrote it, such as `configuration.timeZone` or `--time-zone`. */
  warn(origin: string, message: string): void {
    this.warnings.add(`${truncate(origin, 300)}: ${message}`);
  }

  fail(origin: string, message: string): void {
    this.errors.add(`${truncate(origin, 300)}: ${message}`);
  }
}
