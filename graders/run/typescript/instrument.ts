// Edits a finished bundle in the ways that an esbuild plugin cannot. No edit adds a line, so line numbers stay correct.
import { type AnyNode, parse } from 'acorn';
import { full } from 'acorn-walk';

interface SourceEdit {
  start: number;
  end: number;
  text: string;
}

/** A direct `eval` cannot be replaced at run time, since it would no longer see the variables around it. */
const EVAL_CALLEE = /^(0, |global(This)?\.)?eval$/;

/**
 * The bundle has a call `__toolgrade.spy(index, name)` for each export whose calls are to be recorded. This repeats it
 * where the export is declared, so that aliases made later in the same file are recorded too. It also reports what is
 * given to `eval`, and replaces each `import.meta` with the code that `metaAt` returns for its line and column.
 */
export function instrumentBundle(code: string, metaAt: (line: number, column: number) => string): string {
  if (!/__toolgrade\.spy\(|import\.meta|\beval\b/.test(code)) return code;
  const program = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  const edits: SourceEdit[] = [];
  const spied = new Map<string, number>();
  full(program, (node) => {
    if (node.type === 'MetaProperty' && node.meta.name === 'import') {
      const lines = code.slice(0, node.start).split('\n');
      edits.push({ start: node.start, end: node.end, text: metaAt(lines.length, (lines.at(-1)?.length ?? 0) + 1) });
    }
    if (node.type !== 'CallExpression') return;
    const [first, second] = node.arguments;
    const callee = code.slice(node.callee.start, node.callee.end);
    if (callee === '__toolgrade.spy' && first?.type === 'Literal' && second?.type === 'Identifier') {
      spied.set(second.name, Number(first.value));
      // An object of functions that was filled and then frozen has to be replaced by a copy.
      edits.push(
        insertionEdit(
          node.start,
          `if (Object.isFrozen(${second.name})) ${second.name} = __toolgrade.spy(${first.value}, ${second.name}); else `,
        ),
      );
    } else if (EVAL_CALLEE.test(callee) && first && first.type !== 'SpreadElement')
      edits.push(insertionEdit(first.start, '__toolgrade.evaluated('), insertionEdit(first.end, ')'));
  });
  edits.push(...program.body.flatMap((statement) => spyInsertions(statement, spied)));
  // The edits are made from the end, so that each leaves the offsets of the others valid.
  return edits
    .sort((a, b) => b.start - a.start || b.end - a.end)
    .reduce((edited, { start, end, text }) => edited.slice(0, start) + text + edited.slice(end), code);
}

const insertionEdit = (at: number, text: string): SourceEdit => ({ start: at, end: at, text });

function spyInsertions(statement: AnyNode, spied: Map<string, number>): SourceEdit[] {
  if (statement.type === 'FunctionDeclaration' && statement.id && spied.has(statement.id.name)) {
    // Function declarations are hoisted, so the spy can be installed before the first statement.
    const { name } = statement.id;
    return [insertionEdit(0, `${name} = __toolgrade.spy(${spied.get(name)}, ${name});`)];
  }
  if (statement.type !== 'VariableDeclaration') return [];
  return statement.declarations.flatMap(({ id }) =>
    id.type === 'Identifier' && spied.has(id.name)
      ? insertionEdit(statement.end, `${id.name} = __toolgrade.spy(${spied.get(id.name)}, ${id.name});`)
      : [],
  );
}
