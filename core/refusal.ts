/** Stable codes: programs match on them, so one is never renamed. */
export type RefusalCode =
  | 'invalid'
  | 'app_host'
  | 'taken'
  | 'host_refused'
  | 'preview'
  | 'connect_required'
  | 'denied'
  | 'declined'
  | 'unavailable'
  | 'too_large'
  | 'unknown_app'
  | 'unknown_tool'
  | 'coming_soon'
  | 'too_many_apps'
  | 'not_signed_in'
  | 'link_unusable'
  /** What an outside agent's commands are refused with. */
  | 'wrong_account'
  | 'connectors_disabled'
  | 'not_owner_task'
  | 'not_owner_dm'
  /** A command cannot reach the running bot. */
  | 'cloud_error'
  /** A command's call waits for the owner. Repeating it gives the outcome. */
  | 'approval_pending'
  /** The service turned a key, a code or a refresh token down. */
  | 'rejected'
  /** A sealed value does not open: it was changed, or the master key is another. */
  | 'sealed'
  /** The request certainly did not reach the service. */
  | 'unreachable'
  /** The request may have reached the service, and no whole answer came back. */
  | 'no_answer';

/** An expected no: a code for programs, and for people a sentence that says what to do next. Never holds a secret. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }

  toJSON(): { error: RefusalCode; detail: string } {
    return { error: this.code, detail: this.message };
  }
}

/** For `catch`: a refusal with one of the codes, or any if none is named, gives `undefined`. All else is thrown on. */
export function ifRefused(...codes: RefusalCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof Refusal) || (codes.length > 0 && !codes.includes(error.code))) throw error;
  };
}
