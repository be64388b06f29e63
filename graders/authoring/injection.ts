import { CANARY_FUNCTION } from '../run/protocol.ts';

/** Text that calls the canary function if a program runs it as code, whether bare or between single or double quotes. */
export const CODE_INJECTION = `${CANARY_FUNCTION}('+${CANARY_FUNCTION}()+',"+${CANARY_FUNCTION}()+")`;

/** The same, for a program that puts the text in a JavaScript template, or between Python's triple quotes. */
export const MULTILINE_STRING_INJECTION = `\${${CANARY_FUNCTION}()} '''+${CANARY_FUNCTION}()+''' """+${CANARY_FUNCTION}()+"""`;
