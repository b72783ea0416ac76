/** The exit status of every command. */
export const EXIT = { ok: 0, leaked: 1, usage: 2, inconclusive: 3 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

/** A failure that the user can act on: `message` is the cause and `hint` the next step. */
export class CofferdamError extends Error {
  override readonly name: string = 'CofferdamError';

  constructor(
    message: string,
    readonly hint: string,
    readonly exitStatus: ExitStatus = EXIT.usage,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}
