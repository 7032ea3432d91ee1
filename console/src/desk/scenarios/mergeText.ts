import { diffArrays } from 'diff';

/** The base's lines from `start` up to `end` become `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

function editsOf(base: string[], changed: string[]): Edit[] {
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(base, changed)) {
    if ((added || removed) && edits.at(-1)?.end !== at) edits.push({ start: at, end: at, lines: [] });
    if (!added) at += value.length;
    const last = edits.at(-1);
    if (last && added) last.lines.push(...value);
    if (last && removed) last.end = at;
  }
  return edits;
}

/** Lines that are replaced one for one are edits of their own, so that a clash on one spares its neighbours. */
const byLine = (edit: Edit): Edit[] =>
  edit.lines.length === edit.end - edit.start
    ? edit.lines.map((line, index) => ({ start: edit.start + index, end: edit.start + index + 1, lines: [line] }))
    : [edit];

/** Both sides' changes to base. Where both changed the same lines, mine stand. */
export function mergeText(base: string, mine: string, theirs: string): string {
  const linesOf = (text: string) => text.split(/\r?\n/);
  const lines = linesOf(base);
  const own = editsOf(lines, linesOf(mine)).flatMap(byLine);
  const clashes = (edit: Edit) =>
    own.some(
      (other) => (edit.start < other.end && other.start < edit.end) || JSON.stringify(edit) === JSON.stringify(other),
    );
  const others = editsOf(lines, linesOf(theirs))
    .flatMap(byLine)
    .filter((edit) => !clashes(edit));
  // From the end, so that earlier numbers hold.
  for (const edit of [...own, ...others].sort((left, right) => right.start - left.start || right.end - left.end))
    lines.splice(edit.start, edit.end - edit.start, ...edit.lines);
  return lines.join('\n');
}
