/** An error in the input that the user gave. Only its message is printed, so that must name the cause. */
export class InputError extends Error {}

/** The grading machine lacks something that it needs. The result then has the status `error`, not a score of zero. */
export class MachineError extends Error {}

export const errorMessageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
