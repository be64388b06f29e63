// A client for one assignment in Canvas's REST API.
import * as z from 'zod';
import { asObject } from '../../base/json.ts';
import { type CanvasConnection, type HttpReply, RequestError, withRetry } from './connection.ts';

const CANVAS_ID_SCHEMA = z.union([z.string(), z.number()]).transform(String);
const OPTIONAL_TEXT_SCHEMA = z.string().nullish();

const ASSIGNMENT_SCHEMA = z.object({
  name: z.string(),
  points_possible: z.number().nullish(),
  grading_type: OPTIONAL_TEXT_SCHEMA,
  group_category_id: CANVAS_ID_SCHEMA.nullish(),
  grade_group_students_individually: z.boolean().nullish(),
  post_manually: z.boolean().nullish(),
  moderated_grading: z.boolean().nullish(),
  grades_published: z.boolean().nullish(),
});
export type CanvasAssignment = z.infer<typeof ASSIGNMENT_SCHEMA>;

const SUBMISSION_SCHEMA = z.object({
  user_id: CANVAS_ID_SCHEMA,
  user: z
    .object({
      name: OPTIONAL_TEXT_SCHEMA,
      sis_user_id: OPTIONAL_TEXT_SCHEMA,
      login_id: OPTIONAL_TEXT_SCHEMA,
      email: OPTIONAL_TEXT_SCHEMA,
    })
    .nullish(),
  group: z.object({ id: CANVAS_ID_SCHEMA.nullish() }).nullish(),
  attempt: z.number().nullish(),
  excused: z.boolean().nullish(),
  score: z.number().nullish(),
  /** The score before a late policy's deduction. */
  entered_score: z.number().nullish(),
  points_deducted: z.number().nullish(),
  /** This is null for a grade that Canvas gave by itself. */
  grader_id: CANVAS_ID_SCHEMA.nullish(),
  missing: z.boolean().nullish(),
  grade_matches_current_submission: z.boolean().nullish(),
  submitted_at: OPTIONAL_TEXT_SCHEMA,
  /** The learner's own due date, with any extension. */
  cached_due_date: OPTIONAL_TEXT_SCHEMA,
  /** This is null while the grade and its comments are hidden from the learner. */
  posted_at: OPTIONAL_TEXT_SCHEMA,
  attachments: z.array(z.object({ id: CANVAS_ID_SCHEMA })).nullish(),
  submission_comments: z
    .array(z.object({ author_id: CANVAS_ID_SCHEMA.nullish(), comment: OPTIONAL_TEXT_SCHEMA }))
    .nullish(),
});
export type CanvasSubmission = z.infer<typeof SUBMISSION_SCHEMA>;

const CANVAS_UPLOAD_SCHEMA = z.object({
  upload_url: z.url(),
  upload_params: z.record(z.string(), z.coerce.string()).default({}),
});
const CANVAS_FILE_SCHEMA = z.object({ id: CANVAS_ID_SCHEMA });
const SUBMISSION_INCLUDES_QUERY = 'include[]=submission_comments&include[]=user&include[]=group';

export interface GradeChange {
  grade?: string;
  comment?: { text: string; fileId?: string; attempt?: number | null; isForGroup?: boolean };
}

export class CanvasClient {
  readonly #connection: CanvasConnection;
  readonly #path: string;

  constructor(connection: CanvasConnection, path: string) {
    this.#connection = connection;
    this.#path = path;
  }

  assignment(): Promise<CanvasAssignment> {
    return withRetry(() => this.#request(ASSIGNMENT_SCHEMA, 'GET', this.#path));
  }

  async submissions(): Promise<CanvasSubmission[]> {
    const byUser = new Map<string, CanvasSubmission>();
    const visited = new Set<string>();
    let next: string | undefined = `${this.#path}/submissions?per_page=100&${SUBMISSION_INCLUDES_QUERY}`;
    while (next) {
      const page: string = next;
      const { origin, host } = new URL(page, this.#connection.origin);
      if (origin !== this.#connection.origin)
        throw new RequestError(
          `Canvas's next page is on ${host}, where the token is not sent. If that is your Canvas, use its address.`,
        );
      if (visited.has(page))
        throw new RequestError("Canvas's list of submissions links back to a page that was already read.");
      visited.add(page);
      const reply = await withRetry(() => this.#connection.send('GET', page));
      for (const submission of parseCanvasResponse(z.array(SUBMISSION_SCHEMA), reply))
        byUser.set(submission.user_id, submission);
      next = /<([^>]*)>\s*;\s*rel="?next\b/.exec(reply.headers.get('link') ?? '')?.[1];
    }
    return [...byUser.values()];
  }

  submission(user: string): Promise<CanvasSubmission> {
    return this.#request(SUBMISSION_SCHEMA, 'GET', `${this.#pathOf(user)}?${SUBMISSION_INCLUDES_QUERY}`);
  }

  /** Uploads an HTML file and returns its id. The learner sees it only once a comment attaches it. */
  async upload(user: string, name: string, page: Buffer): Promise<string> {
    const about = new URLSearchParams({ name, size: String(page.length), content_type: 'text/html' });
    const ticket = await this.#request(CANVAS_UPLOAD_SCHEMA, 'POST', `${this.#pathOf(user)}/comments/files`, about);
    const form = new FormData();
    for (const [key, value] of Object.entries(ticket.upload_params)) form.append(key, value);
    // The file has to be the last field.
    form.append('file', new Blob([new Uint8Array(page)], { type: 'text/html' }), name);
    const stored = await this.#connection.send('POST', ticket.upload_url, form);
    const location = stored.headers.get('location');
    const isComplete = stored.status < 300 && asObject(stored.json).id !== undefined;
    if (isComplete || !location) return parseCanvasResponse(CANVAS_FILE_SCHEMA, stored).id;
    return (await this.#request(CANVAS_FILE_SCHEMA, 'GET', new URL(location, ticket.upload_url).href)).id;
  }

  /** Sends the grade and the comment in one request, so that neither is saved alone. Returns the updated submission. */
  change(user: string, { grade, comment }: GradeChange): Promise<CanvasSubmission> {
    const fields = {
      ...(grade === 'EX' ? { 'submission[excuse]': 'true' } : { 'submission[posted_grade]': grade }),
      'comment[text_comment]': comment?.text,
      'comment[file_ids][]': comment?.fileId,
      'comment[attempt]': comment?.attempt?.toString(),
      'comment[group_comment]': comment?.isForGroup ? 'true' : undefined,
    };
    const body = new URLSearchParams();
    for (const [key, value] of Object.entries(fields)) if (value !== undefined) body.append(key, value);
    return this.#request(SUBMISSION_SCHEMA, 'PUT', this.#pathOf(user), body);
  }

  async #request<Value>(shape: z.ZodType<Value>, ...request: Parameters<CanvasConnection['send']>): Promise<Value> {
    return parseCanvasResponse(shape, await this.#connection.send(...request));
  }

  #pathOf(user: string): string {
    return `${this.#path}/submissions/${encodeURIComponent(user)}`;
  }
}

function parseCanvasResponse<Value>(shape: z.ZodType<Value>, { json, status, headers }: HttpReply): Value {
  const { success, data } = shape.safeParse(json);
  if (success && status < 300) return data;
  const location = headers.get('location') ?? '';
  if (status >= 300 && URL.canParse(location))
    throw new RequestError(`Canvas redirects to ${new URL(location).host}. If that is your Canvas, use its address.`);
  throw new RequestError(`The answer (status ${status}) is not what Canvas's API gives. Check the address.`);
}
