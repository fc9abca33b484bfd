/** What a change of status tells people. Events, metrics and notifications all come from it. */
export interface News {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}
