// What some tests need beyond Node. Without it they skip and say why; under `.ci/run` they fail instead.
import { bestIsolation } from '../../graders/run/sandbox.ts';

export function need(context, isThere, reason) {
  if (isThere) return;
  if (process.env.TOOLGRADE_NO_SKIPS) throw new Error(`This test may not be skipped here: it ${reason}`);
  context.skip(reason);
}

export const needBubblewrap = async (context) =>
  need(context, (await bestIsolation()) === 'bubblewrap', 'needs bubblewrap');

export const needPosix = (context) => need(context, process.platform !== 'win32', 'needs a POSIX shell');

/** The real server and model that `npm run with-ollama` has set up. */
export function needOllama(context) {
  const model = process.env.TOOLGRADE_TEST_MODEL;
  need(context, model, 'needs a real Ollama (npm run with-ollama -- npm test)');
  if (model === 'unavailable') context.skip('needs a model, which could not be downloaded');
  return { model, OLLAMA_HOST: process.env.OLLAMA_HOST };
}
