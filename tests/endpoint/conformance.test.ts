// To record again: UPDATE=1 npm run with-ollama -- npm test -- conformance
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CASES } from '../../checks/cases.ts';
import { packagePath } from '../../graders/base/package.ts';
import { jsonFile } from '../../graders/base/write.ts';
import { readJson } from '../support/cli.ts';
import { needOllama } from '../support/needs.ts';
import { scriptedEndpoint } from '../support/servers.ts';
import { framesOf, REQUESTS, send, shapeOf } from './requests.ts';

const RECORDING = packagePath('fixtures/recorded/ollama.json');
const tokensOf = (reply) => framesOf(reply)[0].usage?.prompt_tokens ?? framesOf(reply)[0].prompt_eval_count;
const errorOf = (reply) => framesOf(reply)[0].error?.message ?? framesOf(reply)[0].error;

/** Go names its own types in some errors; the words up to there are the server's reason. */
const reasonOf = (reply) => errorOf(reply)?.replace(/ into Go .*/, '');
const summary = (reply) => ({ status: reply.status, type: reply.type, shape: shapeOf(reply), reason: reasonOf(reply) });

async function expectAgreement(real) {
  const scripted = {};
  for (const [name, request] of Object.entries(REQUESTS)) {
    // Whether to ask for a tool is the model's choice, so the script is told to choose the same.
    const turns = real[name].text.includes('"tool_calls"') ? CASES.tokyo.turns : [];
    scripted[name] = await send((await scriptedEndpoint({ tools: [], turns, answer: 'Clear.' })).url, 'm', request);
    expect.soft(summary(scripted[name]), name).toEqual(summary(real[name]));
  }
  for (const path of ['/v1/chat/completions', '/api/chat']) {
    expect(real[`${path}: question`].text).toContain('get_weather');
    const delta = (replies) => tokensOf(replies[`${path}: chatty result`]) - tokensOf(replies[`${path}: result`]);
    expect(Math.abs(delta(scripted) / delta(real) - 1)).toBeLessThan(0.1);
  }
}

test('the scripted endpoint agrees with a real Ollama', { timeout: 1_200_000 }, async (context) => {
  const { model, OLLAMA_HOST } = needOllama(context);
  const url = `http://${OLLAMA_HOST}`;
  const replies = {};
  for (const [name, request] of Object.entries(REQUESTS)) replies[name] = await send(url, model, request);
  if (process.env.UPDATE) {
    const { version } = await (await fetch(`${url}/api/version`)).json();
    writeFileSync(RECORDING, jsonFile({ server: `Ollama ${version}`, model, requests: REQUESTS, replies }));
  }
  await expectAgreement(replies);
});

test('the scripted endpoint agrees with the exchanges recorded from one', async () => {
  const { requests, replies } = readJson(RECORDING);
  expect(requests).toEqual(JSON.parse(JSON.stringify(REQUESTS)));
  await expectAgreement(replies);
});
