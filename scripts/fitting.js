/** What the scripts that fit a scorer have in common. */

/** @typedef {{ features: Record<string, number>, label: boolean, weight?: number }} Example */

/**
 * A logistic regression, with a penalty on the squared weights, by Newton's steps along one feature at a time.
 * @type {(examples: Example[], penalty: number) => Record<string, number>}
 */
export function fitLogistic(examples, penalty) {
  const names = Object.keys(examples[0].features);
  const weights = Object.fromEntries(names.map((name) => [name, 0]));
  const logits = new Float64Array(examples.length);
  const columns = names.map((name) => Float64Array.from(examples, ({ features }) => features[name]));
  for (let sweep = 0, moved = 1; sweep < 1000 && moved > 1e-4; sweep++) {
    moved = 0;
    names.forEach((name, column) => {
      const ridge = name === "bias" ? 0 : penalty;
      let [slope, curvature] = [ridge * weights[name], ridge];
      examples.forEach(({ label, weight = 1 }, i) => {
        const [value, chance] = [columns[column][i], 1 / (1 + Math.exp(-logits[i]))];
        slope += weight * (chance - Number(label)) * value;
        curvature += weight * chance * (1 - chance) * value ** 2;
      });
      const step = Math.max(-1, Math.min(1, -slope / curvature));
      weights[name] += step;
      columns[column].forEach((value, i) => (logits[i] += step * value));
      moved = Math.max(moved, Math.abs(step));
    });
  }
  return weights;
}

/**
 * The chance that a wrong item scores above a sound one, a tie counting half.
 * @type {(items: { wrong: boolean, score: number }[]) => number}
 */
export function rocArea(items) {
  const [wrong, sound] = [true, false].map((is) =>
    Float64Array.from(
      items.filter((item) => item.wrong === is),
      ({ score }) => score,
    ).sort(),
  );
  let [wins, below, notAbove] = [0, 0, 0];
  for (const score of wrong) {
    while (sound[below] < score) below++;
    while (sound[notAbove] <= score) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (wrong.length * sound.length);
}
