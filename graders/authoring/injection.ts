import { CANARY } from '../run/protocol.ts';

/** It calls the canary whether it is pasted into code bare, in single quotes or in double quotes, in any language. */
export const INJECTION = `${CANARY}('+${CANARY}()+',"+${CANARY}()+")`;
