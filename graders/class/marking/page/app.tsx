// The marking page: its views, and what it says about saving.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { countInWords } from '../../../base/show.ts';
import { hashOfAddress, useAddress } from '../../pages/address.ts';
import { useKeys } from '../../pages/keys.ts';
import { ClassHeader, Overview } from '../../pages/overview.tsx';
import { AnswersView, answersOf } from './answers.tsx';
import { AttentionView, queueOf } from './attention.tsx';
import type { Client, ViewProps } from './client.ts';
import { MistakesView } from './mistakes.tsx';
import { ReturnView } from './return.tsx';
import { Button, MarkLink } from './widgets.tsx';

function ClassView({ marked, address, change }: ViewProps): VNode {
  const openMistake = (mistake: string): void => location.assign(hashOfAddress({ view: 'mistakes', mistake }));
  return (
    <Overview
      results={marked.results}
      address={address}
      change={change}
      marking={{ openMistake, action: (row) => <MarkLink row={row} /> }}
    />
  );
}

export function App({ client }: { client: Client }): VNode {
  const [address, change] = useAddress();
  const content = useRef<HTMLFieldSetElement>(null);
  useKeys({ u: () => client.undo() });
  const { marked, progress } = client.state ?? {};
  if (!marked)
    return (
      <main>
        <Alerts client={client} />
        <h1>Grading the class</h1>
        <label>
          <progress value={progress?.done} max={progress?.total} />{' '}
          {progress && `${progress.done} of ${progress.total}`}
        </label>
      </main>
    );

  const unmarked = answersOf(marked).filter(({ isMarked }) => !isMarked);
  const views = [
    { id: undefined, name: 'Class', View: ClassView },
    { id: 'attention', name: 'Needs attention', View: AttentionView, remaining: queueOf(marked).length },
    { id: 'mistakes', name: 'By mistake', View: MistakesView },
    { id: 'answers', name: 'Written answers', View: AnswersView, remaining: unmarked.length },
    { id: 'return', name: 'Return', View: ReturnView },
  ];
  const View = views.find(({ id }) => id === address.view)?.View ?? ClassView;
  return (
    <main>
      <ClassHeader results={marked.results} label="Marking" />
      <div class="toolbar">
        <nav aria-label="Views">
          {views.map(({ id, name, remaining }) => (
            <a
              href={hashOfAddress({ view: id })}
              aria-current={id === address.view && 'page'}
              onClick={() => setTimeout(() => content.current?.focus({ preventScroll: true }))}
            >
              {name} {remaining ? <span class="pill">{remaining}</span> : null}
            </a>
          ))}
        </nav>
        <p id="saving" role="status" class="quiet">
          {client.unanswered > 0 ? 'Saving…' : client.status}
        </p>
        <button type="button" class="button" disabled={client.undos.length === 0} onClick={() => client.undo()}>
          Undo <kbd>u</kbd>
        </button>
        <Alerts client={client} />
      </div>
      <fieldset class="view" ref={content} tabindex={-1} disabled={client.isGone}>
        <View marked={marked} client={client} address={address} change={change} />
      </fieldset>
    </main>
  );
}

function Alerts({ client }: { client: Client }): VNode {
  const { problem, lost } = client.state ?? {};
  // `lost` counts the rows that left marks.csv, and its undo number also tells one such loss from the next.
  const [acceptedLoss, acceptLoss] = useState<number>();
  return (
    <div class="alerts" role="alert">
      {client.isGone && (
        <p>
          The server has stopped. Every mark that was shown as saved is on the disk. To go on, run the same command
          again.
        </p>
      )}
      {problem && <p>Nothing can be saved until this is corrected: {problem}</p>}
      {client.errors.length > 0 && (
        <p>
          {client.errors.join(' ')} <Button onClick={() => client.dismissErrors()}>Dismiss</Button>
        </p>
      )}
      {lost && lost.undo !== acceptedLoss && (
        <p>
          An edit outside this page took {countInWords(lost.count, 'mark')} out of marks.csv.{' '}
          <Button onClick={() => client.putBack(lost.undo)}>Put back</Button>{' '}
          <Button onClick={() => acceptLoss(lost.undo)}>That was meant</Button>
        </p>
      )}
    </div>
  );
}
