// Runs a command beside a real Ollama that has a small model which calls tools: `npm run with-ollama -- npm run test:all`.
// Ollama comes from conda-forge unless it is installed, and the model from Hugging Face. Both are kept for next time.
import { once } from 'node:events';
import { copyFileSync, createWriteStream, existsSync, mkdirSync, renameSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { packagePath } from '../../graders/base/package.ts';

const words = process.argv.slice(2);
/**
 * The tests use the small model. `--large`, as the first argument, selects one that was trained for tools but is five
 * times slower.
 */
const isLarge = words[0] === '--large';
const SIZE = isLarge ? '1.7b' : '360m';
const SOURCE = `HuggingFaceTB/SmolLM2-${SIZE.toUpperCase()}-Instruct`;
const FILES = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'model.safetensors',
];
const MODEL = `smollm2-tools:${SIZE}`;
const CACHE = join(homedir(), '.cache', 'toolgrade');

async function findOllama(): Promise<string> {
  if (!(await execa('ollama', ['--help'], { reject: false })).failed) return 'ollama';
  const prefix = join(CACHE, 'ollama');
  if (!existsSync(join(prefix, 'bin/ollama'))) {
    await execa('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'ollama=0.24.0=cpu*'], {
      stdio: 'inherit',
    });
  }
  return join(prefix, 'bin/ollama');
}

async function download(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const file of FILES.filter((name) => !existsSync(join(folder, name)))) {
    console.error(`Downloading ${SOURCE}/${file}`);
    const response = await fetch(`https://huggingface.co/${SOURCE}/resolve/main/${file}`);
    if (!response.ok || !response.body) throw new Error(`${file}: ${response.status}`);
    await pipeline(response.body, createWriteStream(join(folder, 'partial')));
    renameSync(join(folder, 'partial'), join(folder, file));
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function waitForServer(host: string): Promise<void> {
  for (let tries = 0; tries < 300; tries++) {
    if (await fetch(`http://${host}`).catch(() => undefined)) return;
    await setTimeout(100);
  }
  throw new Error('Ollama did not start');
}

const [command, ...args] = words.slice(isLarge ? 1 : 0);
if (!command) throw new Error('Give a command to run, such as: npm run with-ollama -- npm run test:all');

const ollama = await findOllama();
const weights = join(CACHE, isLarge ? 'weights-large' : 'weights');
const hasModel = await download(weights).then(
  () => true,
  (error: unknown) => console.error(`The model could not be downloaded: ${error}`),
);
const OLLAMA_HOST = `127.0.0.1:${await freePort()}`;
// On a CPU, flash attention makes a long prompt slower.
const env = { OLLAMA_HOST, OLLAMA_FLASH_ATTENTION: '0', OLLAMA_NO_CLOUD: '1', OLLAMA_MODELS: join(CACHE, 'models') };
const server = execa(ollama, ['serve'], { env, stdio: 'ignore', reject: false });
try {
  await waitForServer(OLLAMA_HOST);
  if (hasModel) {
    copyFileSync(packagePath(`scripts/ollama/${SIZE}.Modelfile`), join(weights, 'Modelfile'));
    await execa(ollama, ['create', MODEL, '--quantize', 'q8_0'], { env, cwd: weights });
  }
  const TOOLGRADE_TEST_MODEL = hasModel ? MODEL : 'unavailable';
  const { exitCode } = await execa(command, args, {
    env: { OLLAMA_HOST, TOOLGRADE_TEST_MODEL },
    stdio: 'inherit',
    reject: false,
  });
  process.exitCode = exitCode ?? 1;
} finally {
  server.kill();
  await server;
}
