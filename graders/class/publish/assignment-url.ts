// Finds the server, the course and the assignment in the address that `toolgrade publish` is given.
import { InputError } from '../../base/errors.ts';

export interface AssignmentUrl {
  origin: string;
  /** The ids of the course and of the assignment. */
  course: string;
  assignment: string;
}

/**
 * True for https, and for http to this machine. Over any other connection, the token or a report could be intercepted.
 */
export const isSecureUrl = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || (protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));

/** Parses the URL of a Canvas assignment's page, or of its SpeedGrader page. */
export function parseAssignmentUrl(text: string): AssignmentUrl {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const [, course, inPath] =
    /^(?:\/api\/v1)?\/courses\/([\d~]+)\/(?:assignments\/([\d~]+)(?:\/|$))?/.exec(url?.pathname ?? '') ?? [];
  const assignment = inPath ?? /^[\d~]+$/.exec(url?.searchParams.get('assignment_id') ?? '')?.[0];
  if (!url || !course || !assignment)
    throw new InputError(
      "That is not an assignment's address, such as https://canvas.example.edu/courses/12/assignments/345",
    );
  if (!isSecureUrl(url))
    throw new InputError(`The token is sent only over https, and ${url.protocol}//${url.host} is not.`);
  return { origin: url.origin, course, assignment };
}
