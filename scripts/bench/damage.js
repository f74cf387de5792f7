// Records that are damaged in one place each, as a client's own code might leave them.
import { seededUniforms } from "#src/base/random.js";

const WRONG_VALUES = [undefined, null, -1, 0, 1, 1e9, 0.5, "", "x", [], {}, [0], true];

/** The path to every value, with only the first and the last item of each list. @type {(value: unknown) => string[][]} */
function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  const entries = Object.entries(value);
  const kept = Array.isArray(value) ? entries.filter((_, i) => i === 0 || i === entries.length - 1) : entries;
  return kept.flatMap(([key, part]) => [[key], ...pathsIn(part).map((path) => [key, ...path])]);
}

/** @type {(record: object, count: number) => Generator<{ damage: string, record: object }>} */
export function* damagedCopies(record, count) {
  const paths = pathsIn(record);
  for (let i = 0; i < count; i++) {
    const [where, what] = seededUniforms(2, "damage", i);
    const [path, value] = [
      paths[Math.floor(where * paths.length)],
      WRONG_VALUES[Math.floor(what * WRONG_VALUES.length)],
    ];
    const copy = structuredClone(record);
    const parent = path.slice(0, -1).reduce((part, key) => Object(part)[key], copy);
    Object(parent)[path[path.length - 1]] = value;
    yield { damage: `${path.join(".")} = ${JSON.stringify(value)}`, record: copy };
  }
}
