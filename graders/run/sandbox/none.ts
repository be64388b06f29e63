// No sandbox: the program has a process and a folder of its own, and all the rights of whoever runs the grader.
import { processesWithHome } from './process-list.ts';
import type { Sandbox } from './sandbox.ts';

export const noSandbox: Sandbox = {
  transport: 'port',
  open: async () => ({
    wrap: (_launch, { server }) => ({ prefix: [], server }),
    survivors: ({ root }) => processesWithHome(root),
  }),
};
