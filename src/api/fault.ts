/** Something wrong in an object that its schema could not catch. */
export interface Fault {
  /** The field, such as `spec.schedule.windows[0].start`. */
  readonly path: string;
  readonly message: string;
}
