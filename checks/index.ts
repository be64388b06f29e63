// `toolgrade/labs`: the built-in labs, for a course to extend.
export { agentLoop } from './agent-loop/index.ts';
export { type Climate, toolUse } from './tool-use/index.ts';
