// Your agent: three tools, a loop around the model, and the guards that make it safe to run.
// docs/lab.md walks you through it; `npm run grade` tells you what is next.

export async function runAgent(task: string): Promise<string> {
  throw new Error('TODO (step 1): give the model the task and the tools');
}
