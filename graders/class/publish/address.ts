import { InputError } from '../../base/errors.ts';

export interface Address {
  origin: string;
  /** The ids of the course and of the assignment. */
  course: string;
  assignment: string;
}

/** Without TLS, a token or a report could be read on its way, unless it never leaves the machine. */
export const isPrivate = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || (protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));

/** Reads the address of an assignment's page, or of its SpeedGrader, as a browser shows it. */
export function addressOf(text: string): Address {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const [, course, inPath] =
    /^(?:\/api\/v1)?\/courses\/([\d~]+)\/(?:assignments\/([\d~]+)(?:\/|$))?/.exec(url?.pathname ?? '') ?? [];
  const assignment = inPath ?? /^[\d~]+$/.exec(url?.searchParams.get('assignment_id') ?? '')?.[0];
  if (!url || !course || !assignment)
    throw new InputError(
      "That is not an assignment's address, such as https://canvas.example.edu/courses/12/assignments/345",
    );
  if (!isPrivate(url))
    throw new InputError(`The token is sent only over https, and ${url.protocol}//${url.host} is not.`);
  return { origin: url.origin, course, assignment };
}
