// `toolgrade/labs`: the built-in labs, for a course to extend.
export { type Climate, toolUse } from './tool-use/index.ts';
