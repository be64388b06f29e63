// Runs share a process, because starting Node for each would take several times as long as all else. So what a run
// changes in the environment, the globals and Node's modules is put back afterwards.

/** The properties that each watched object had before any of the learner's code ran. */
const saved = new Map<object, Map<PropertyKey, PropertyDescriptor>>();
let savedEnv: NodeJS.ProcessEnv = {};
let savedListeners = 0;

const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty, isExtensible } = Reflect;

const countListeners = (): number =>
  process.eventNames().reduce((count: number, name) => count + process.listenerCount(name), 0);

/** Saves an object's properties, and those of its `prototype` if it is a class. */
export function watchObject(value: unknown): void {
  const isPrimitive = Object(value) !== value;
  if (isPrimitive || saved.has(value as object) || !isExtensible(value as object)) return;
  const object = value as object;
  const properties = new Map(ownKeys(object).map((key) => [key, getOwnPropertyDescriptor(object, key) ?? {}]));
  saved.set(object, properties);
  watchObject(properties.get('prototype')?.value);
}

export function saveSharedState(): void {
  savedEnv = { ...process.env };
  savedListeners = countListeners();
  for (const object of [process, globalThis]) watchObject(object);
  for (const [key, { value }] of saved.get(globalThis) ?? []) if (typeof key === 'string') watchObject(value);
}

function restoreObject(object: object, properties: Map<PropertyKey, PropertyDescriptor>): boolean {
  for (const key of ownKeys(object)) if (!properties.has(key) && !deleteProperty(object, key)) return false;
  for (const [key, before] of properties) {
    const now = getOwnPropertyDescriptor(object, key);
    const isSame = now && Object.is(now.value, before.value) && now.get === before.get;
    if (!isSame && !defineProperty(object, key, before)) return false;
  }
  return isExtensible(object);
}

/** Returns false if something cannot be put back, such as a listener of `process` or a frozen prototype. */
export function restoreSharedState(): boolean {
  if (countListeners() !== savedListeners) return false;
  for (const [object, properties] of saved) if (!restoreObject(object, properties)) return false;
  for (const name of Object.keys(process.env)) if (!(name in savedEnv)) delete process.env[name];
  for (const [name, value] of Object.entries(savedEnv)) if (process.env[name] !== value) process.env[name] = value;
  process.exitCode = undefined;
  return true;
}
