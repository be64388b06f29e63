import { expect, test } from 'vitest';
import { toolgrade, withoutSandbox } from '../support/cli.ts';
import { needLinux, needPython } from '../support/needs.ts';
import { mockOllama } from '../support/servers.ts';

test('each thing that is missing comes with the command that fixes it', async (context) => {
  needLinux(context);
  const { exitCode, stdout } = await toolgrade(['doctor', '--python', 'no-such-python'], { env: withoutSandbox() });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /Node: \d.*Sandbox\n.*To get bubblewrap.*Python\n.*install python3.*ollama serve.*ollama pull qwen/s,
  );
});

test('a learner in TypeScript needs neither a sandbox, Python nor a model', async () => {
  const flags = ['--language', 'typescript', '--python', 'no-such-python'];
  const { exitCode, stdout } = await toolgrade(['doctor', ...flags], { env: withoutSandbox() });
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('ready to grade')]);
});

test('Python, Ollama and the model are found, and a model that is not pulled is named', async (context) => {
  const flags = ['doctor', '--language', 'python', '--python', await needPython(context)];
  const { env } = await mockOllama();
  const { exitCode, stdout } = await toolgrade(flags, { env });
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/Python: 3\..*Ollama: .*Model: .*can call tools/s)]);
  expect((await toolgrade([...flags, '--model', 'absent:1b'], { env })).stdout).toContain('ollama pull absent:1b');
});
