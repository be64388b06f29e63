import type { Json } from '../../graders/base/json.ts';
import type { ToolCall } from '../../graders/endpoint/conversation.ts';

/** `text` cut to `length` characters. */
export const clip = (text: string, length = 300): string =>
  text.length <= length ? text : `${text.slice(0, length)}…`;

/** As JSON, so that 75 and "75" look different. */
export const show = (value: Json | undefined): string =>
  value === undefined ? 'nothing' : clip(JSON.stringify(value));

export const showCall = ({ name, args, rawArguments }: Omit<ToolCall, 'id'>): string =>
  `${clip(name, 100)}(${rawArguments ?? show(args)})`;
