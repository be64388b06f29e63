// Reports the text that the learner's code runs as code, through `new Function` or `node:vm`. `eval` cannot be
// replaced, so the bundler rewrites each call of it to go through `reportEvaluation`.
import { captureStack, emitDriverEvent, MAX_STRING_LENGTH } from './channel.ts';

type Constructor = new (...args: unknown[]) => object;

export function reportEvaluation<Code>(code: Code, stack = captureStack()): Code {
  if (typeof code === 'string') emitDriverEvent({ event: 'evaluated', text: code.slice(0, MAX_STRING_LENGTH), stack });
  return code;
}

/** Libraries such as Ajv make functions from text too, so a call counts only if the learner's code made it. */
function reportIfCalledByLearner(args: unknown[]): void {
  const stack = captureStack();
  const caller = stack.split('\n').find((line, index) => index > 0 && !line.includes(__filename));
  // The learner's code is compiled under this file name.
  if (caller?.includes('toolgrade-bundle'))
    reportEvaluation(args.filter((each) => typeof each === 'string').join('\n'), stack);
}

function reporting<Evaluator extends object>(evaluator: Evaluator): Evaluator {
  return new Proxy(evaluator, {
    apply(target, self, args) {
      reportIfCalledByLearner(args);
      return Reflect.apply(target as () => unknown, self, args);
    },
    construct(target, args, newTarget) {
      reportIfCalledByLearner(args);
      return Reflect.construct(target as Constructor, args, newTarget);
    },
  });
}

export function observeEvaluation(): void {
  for (const { prototype } of [Function, (async () => {}).constructor])
    Object.defineProperty(prototype, 'constructor', { value: reporting(prototype.constructor) });
  globalThis.Function = Function.prototype.constructor as FunctionConstructor;
}

export function observeVm(vm: Record<string, object>): void {
  for (const name of Object.keys(vm).filter((key) => /^(runIn|compileFunction|Script$)/.test(key)))
    vm[name] = reporting(vm[name] as object);
}
