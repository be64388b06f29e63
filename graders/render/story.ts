import { clip } from '../../checks/diagnoses/show.ts';
import { isObject, toText } from '../base/json.ts';
import type { Exchange, Message, ToolCall } from '../endpoint/conversation.ts';
import type { ToolRun } from '../run/recorder.ts';

// One line for each thing that happens in a round-trip, for the diagram and for `ask`.

export function tellCall({ name, args }: Pick<ToolCall, 'name' | 'args'>): string {
  const listed = isObject(args)
    ? Object.entries(args).map(([key, value]) => `${key}=${toText(value)}`)
    : [JSON.stringify(args)];
  return clip(`${name}(${listed.join(', ')})`, 100);
}

const tellMessage = ({ role, calls, callId }: Message): string => {
  const ids = [...calls.map(({ id, name }) => id || name), ...(callId ? [callId] : [])];
  return ids.length > 0 ? `${role} (${ids.join(', ')})` : role;
};

export function tellRequest({ request }: Pick<Exchange, 'request'>, isFirst: boolean): string {
  if (!isFirst) return clip(request.messages.map(tellMessage).join(', '), 120);
  const question = request.messages.findLast(({ role }) => role === 'user')?.text ?? '';
  return `${clip(question, 80)} (tools ${clip(request.tools.map(({ name }) => name).join(', '), 80) || 'none'})`;
}

export function tellAnswer({ answer }: Exchange, length = 100): string {
  if (answer.kind !== 'reply')
    return clip(`${answer.kind === 'refused' ? answer.status : 'no reply,'} ${answer.message}`, 200);
  return (
    answer.calls.map((call) => `${tellCall(call)}${call.id ? `, id ${call.id}` : ''}`).join(' and ') ||
    clip(answer.text, length)
  );
}

export function tellResult({ outcome }: ToolRun): string {
  if (outcome?.kind !== 'returned') return clip(outcome?.detail ?? 'did not return', 100);
  const { value } = outcome;
  return clip(isObject(value) ? tellCall({ name: '', args: value }).slice(1).replace(/\)$/, '') : toText(value), 100);
}
