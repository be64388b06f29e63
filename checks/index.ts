// `toolgrade/labs`: the built-in labs, for a course to extend.
export { agentLoop } from './agent-loop/index.ts';
export type { Climate } from './tool-use/climate.ts';
export { toolUse } from './tool-use/index.ts';
