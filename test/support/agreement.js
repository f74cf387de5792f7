import { readFileSync } from "node:fs";
import { checkerOf } from "../../dist/check/judge.js";
import { fixture } from "./tiny.js";

export function reference(name) {
  const lines = readFileSync(fixture(`reference/${name}`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** Every field of `expected` is in `actual`: numbers within `tolerance(path, siblings)`, all else equal. */
export function near(t, actual, expected, tolerance) {
  const allowed = typeof tolerance === "function" ? tolerance : () => tolerance;
  const faults = [];
  (function walk(got, wanted, path, siblings) {
    if (wanted !== null && typeof wanted === "object") {
      // The reference lists only the best of the top tokens.
      const wrongLength = Array.isArray(wanted) && got?.length !== wanted.length && !path.includes(".top.");
      if (wrongLength) faults.push(`${path}: ${got?.length} items, expected ${wanted.length}`);
      for (const key of Object.keys(wanted)) walk(got?.[key], wanted[key], `${path}.${key}`, wanted);
    } else if (typeof wanted === "number" && typeof got === "number" && !path.endsWith(".id")) {
      if (!(Math.abs(got - wanted) <= allowed(path, siblings)))
        faults.push(`${path}: ${got}, expected ${wanted}`);
    } else if (got !== wanted) {
      faults.push(`${path}: ${got}, expected ${wanted}`);
    }
  })(actual, expected, "", []);
  t.deepEqual(faults.slice(0, 10), []);
}

/** `numbers` is absolute, but a share of a residual above 1, which is a ratio. `scores` is a share of the row's largest score. */
export const tolerances =
  ({ numbers, scores }) =>
  (path, row) => {
    if (path.includes(".residual.")) return numbers * Math.max(1, row[path.split(".").at(-1)]);
    return /[aA]ttribution\./.test(path) ? scores * Math.max(...row.map(Math.abs)) + 2e-6 : numbers;
  };

const GRADIENTS = ["input-gradient", "integrated-gradients"].flatMap((name) => [name, `${name}-embedding`]);

/** Makes the record of a reference case, with every field that `expected` has. */
export async function recordFor(scope, { detail, prefix, temperature, steps, ...document }, expected) {
  const options = { temperature, steps, decoderStart: prefix, fusion: true };
  if (!detail) return scope.explain(document, options);

  // The four tests get the reference's own scores: near-equal ones could swap ranks.
  const theirs = {
    name: "reference",
    attribute: ({ decisions }) => decisions.map((index) => expected.decisions[index].attribution.occlusion),
  };
  let record = await scope.explain(document, {
    ...options,
    methods: ["lead", theirs],
    decisions: detail,
    evaluate: true,
  });
  record = await scope.explain(record, { ...options, methods: GRADIENTS, decisions: detail });
  const methods = Object.keys(expected.decisions[0].attribution).filter((name) => !GRADIENTS.includes(name));
  record = await scope.explain(record, { ...options, methods, decisions: "all" });
  for (const { evaluation } of record.decisions) if (evaluation) evaluation.occlusion = evaluation.reference;
  return record;
}

/** Holds a judge's answers to transformers. `judge` is its name in claims.jsonl. */
export async function agreesOnClaims(t, { runtime }, { kind, judge }, tolerance) {
  const rows = reference("claims.jsonl").filter((row) => row.kind === kind && row.judge === judge);
  const found = await runtime.judge({}, (context) =>
    Promise.all(rows.map(({ premise, claim }) => checkerOf(context).ask(premise, claim))),
  );
  t.is(found.length, 2);
  near(
    t,
    found,
    rows.map(({ logOdds }) => logOdds),
    tolerance,
  );
}

/** Each integral reports the change in its objective along the path, and its scores sum to that change. */
export function integralsSumTo(t, integrals, differences) {
  near(
    t,
    integrals.map(({ difference }) => difference),
    differences,
    1e-4,
  );
  near(
    t,
    integrals.map(({ sum }) => sum),
    differences,
    1e-2,
  );
}
