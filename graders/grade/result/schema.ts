// The schema of `result.json`. The `Result` type and result.schema.json both come from it.
// After a change, run `npm test -- grade/schema -u` to regenerate the JSON file.
import * as z from 'zod';
import { TIERS } from '../../lab/check.ts';
import type { Block } from '../../lab/section.ts';
import { ISOLATIONS } from '../../run/sandbox/sandbox.ts';

const POINTS_SCHEMA = z.int().min(0);
const TOTAL_SCHEMA = POINTS_SCHEMA.nullable().describe('Null if any check is in error.');
const HASH_SCHEMA = z
  .string()
  .regex(/^[0-9a-f]{64}$/)
  .describe('SHA-256.');
const optionalText = (description: string): z.ZodOptional<z.ZodString> => z.string().describe(description).optional();

const PLACE_SCHEMA = z
  .object({
    file: z.string(),
    line: z.int().min(1).optional(),
    name: optionalText('The function or export, if the line is not known.'),
    cell: z
      .object({ notebook: z.string(), number: z.int().min(1).optional(), line: z.int().min(1).optional() })
      .describe('The notebook cell that the line came from.')
      .optional(),
  })
  .meta({ id: 'place', description: 'A place in the submission, relative to student/.' });

const EXCERPT_SCHEMA = z
  .object({ firstLine: z.int().min(1), lines: z.array(z.string()) })
  .describe("The learner's source lines around `where`, with secrets masked.");

const CHECK_SCHEMA = z.object({
  id: z.string(),
  title: z.string(),
  tier: z.enum(TIERS),
  labStep: z.string().describe('Where the handout teaches it, such as "Step 3".'),
  headline: z.boolean().describe('True for the few key checks that reports show first.').optional(),
  status: z.enum(['passed', 'failed', 'blocked', 'skipped', 'error']),
  points: POINTS_SCHEMA,
  maxPoints: POINTS_SCHEMA,
  message: optionalText('What went wrong, why the check was skipped, or a remark on a pass.'),
  blockedBy: optionalText('For a blocked check, the id of the check to fix first.'),
  // Only a failed check has the remaining fields.
  mistake: optionalText('A stable code, listed in docs/checks.md.'),
  share: z.number().min(0).max(1).describe('The share of its points that a partly right check keeps.').optional(),
  didNotLoad: z.boolean().describe('True if the file failed to load, so that none of its work was tried.').optional(),
  input: z.string().optional(),
  expected: z.string().optional(),
  seen: z.string().optional(),
  hint: z.string().optional(),
  where: PLACE_SCHEMA.optional(),
  excerpt: EXCERPT_SCHEMA.optional(),
  output: optionalText("What the learner's code printed in the test case that failed."),
  transcript: optionalText("The failed test case's conversation with the model, as text."),
  case: optionalText('The name of the run in evidence.json that shows the mistake.'),
  // The steps are: offer the tools, get the model's call, run it and send back the result, and get the answer.
  step: z.literal([1, 2, 3, 4]).describe("Which of the round-trip's four steps failed.").optional(),
});

/** The optional fields that a check always has when it has a given status. */
const REQUIRED_BY_STATUS: Record<Status, (keyof CheckResult)[]> = {
  passed: [],
  failed: ['mistake', 'message', 'input', 'expected', 'seen', 'hint'],
  blocked: ['blockedBy'],
  skipped: ['message'],
  error: ['message'],
};

const NOTE_SCHEMA = z.object({ code: z.string(), message: z.string(), where: PLACE_SCHEMA.optional() });

/** The file format fixes only a block's kind. The `Block` type lists the fields of each kind. */
const BLOCK_SCHEMA = z.object({
  kind: z.enum(['text', 'table', 'diagram', 'listing', 'quote']),
}) as z.ZodType as z.ZodType<Block>;

const SECTION_SCHEMA = z.object({
  title: z.string(),
  answersFor: optionalText("If the section holds the learner's written answers, the id of the check that scores them."),
  blocks: z.array(BLOCK_SCHEMA),
});

const RESULT_SCHEMA = z.object({
  schemaVersion: z.literal(1),
  lab: z.object({ id: z.string(), title: z.string() }),
  score: TOTAL_SCHEMA,
  maxScore: POINTS_SCHEMA,
  bonus: TOTAL_SCHEMA,
  maxBonus: POINTS_SCHEMA,
  isolation: z.enum(ISOLATIONS),
  language: z.string(),
  graderVersion: z.string(),
  submissionHash: HASH_SCHEMA,
  settingsHash: HASH_SCHEMA,
  checks: z.array(CHECK_SCHEMA),
  notes: z.array(NOTE_SCHEMA).describe('Remarks that cost no points, such as a file that was not graded.'),
  sections: z.array(SECTION_SCHEMA).describe("The lab's own parts of the report, as data."),
});

export type Result = z.infer<typeof RESULT_SCHEMA>;
export type CheckResult = z.infer<typeof CHECK_SCHEMA>;
export type Status = CheckResult['status'];
export type Excerpt = z.infer<typeof EXCERPT_SCHEMA>;
export type Note = z.infer<typeof NOTE_SCHEMA>;

/** The contents of result.schema.json. Fields that the first release did not write are optional, so its files stay valid. */
export function resultJsonSchema(): object {
  const anyOf = Object.entries(REQUIRED_BY_STATUS).map(([status, required]) => ({
    properties: { status: { const: status } },
    required,
  }));
  const checks = z.array(CHECK_SCHEMA.partial({ labStep: true }).meta({ anyOf }));
  const schema = RESULT_SCHEMA.extend({ checks }).partial({ lab: true, notes: true, sections: true });
  // With `io: 'input'`, the schema allows unknown fields, which a later release may add.
  return z.toJSONSchema(schema.meta({ title: 'toolgrade result.json' }), { target: 'draft-7', io: 'input' });
}
