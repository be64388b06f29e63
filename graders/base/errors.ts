/** Input that cannot be used. The message names the cause, and is all that the user is shown. */
export class InputError extends Error {}

/** The machine lacks something that grading needs. It makes a result `error`, never a learner's zero. */
export class MachineError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
