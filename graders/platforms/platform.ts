import type { Result } from '../result/result.ts';

export const PLATFORM_NAMES = ['github', 'classroom50', 'gradescope'] as const;
export type PlatformName = (typeof PLATFORM_NAMES)[number];

/** What a platform is to be given. */
export interface Delivery {
  /** Files to replace, by path. Null removes one. */
  files?: Record<string, string | null>;
  /** Text to add to the files that the platform names. */
  appends?: [path: string | undefined, text: string][];
  /** Lines for standard output, already escaped. */
  commands?: string[];
}

export interface Context {
  env: NodeJS.ProcessEnv;
  out: string;
  /** The folder that was graded, relative to the current one. */
  student: string;
  /** Markdown that goes before the report. */
  preface: string;
}

/** A renderer over the one result. Bonus points stay out of the score, and a grader's fault gives no score at all. */
export type Platform = (result: Result, context: Context) => Delivery;
