// What every attribution must satisfy, whatever the weights.
import test from "ava";
import { METHOD_NAMES, methodNamed } from "../../dist/attribution/catalogue.js";
import { twoStage } from "../../dist/index.js";
import { integralsSumTo, near, tolerances } from "../support/agreement.js";
import { withWeights } from "../support/checkpoints.js";
import { collect, openTiny, withSubject } from "../support/scopes.js";
import { OTHER, OTTERS } from "../support/tiny.js";

const scoresOf = ({ decisions }) => decisions.map(({ attribution }) => ({ attribution }));
const ROUNDING = tolerances({ numbers: 1e-4, scores: 5e-4 });

// Source and summary have one length and the same words, so that a gradient on the wrong side would fit.
const TWIN = { text: "The sale of the shop", summary: "The sale of the shop" };
const STEP = 0.004;

/** The central difference of each decision's log-probability, as `edit(weights, step)` moves the model. */
async function slopes(t, edit) {
  const [up, down] = await Promise.all(
    [STEP, -STEP].map(async (step) => {
      const scope = await openTiny(t, { model: withWeights(t, (weights) => edit(weights, step)) });
      return withSubject(scope, TWIN, {}, (subject) =>
        subject.objective(subject.source.tokens.map(({ id }) => id)),
      );
    }),
  );
  return up.map((value, i) => (value - down[i]) / (2 * STEP));
}

test("gradients on the embeddings agree with finite differences", async (t) => {
  const scope = await openTiny(t, { methods: ["input-gradient-embedding"], decisions: "all" });
  const { source, decisions } = await scope.explain(TWIN);
  for (const position of [0, 3, source.tokens.length - 1]) {
    // Adding to the encoder's position table scales that token's embedding there, and nowhere else.
    const expected = await slopes(t, (weights, step) => {
      const embedding = weights["model.decoder.embed_tokens.weight"].values.subarray(
        32 * source.tokens[position].id,
      );
      const place = weights["model.encoder.embed_positions.weight"].values.subarray(32 * (position + 3));
      for (let i = 0; i < 32; i++) place[i] += step * embedding[i];
    });
    t.true(Math.max(...expected.map(Math.abs)) > 0.05);
    near(
      t,
      decisions.map((d) => d.attribution["input-gradient-embedding"][position]),
      expected,
      2e-3,
    );
  }
});

test("gradients on the encoder's output agree with finite differences", async (t) => {
  const path = { layer: "encoder", baseline: "zero", nodes: [1], weights: [1] };
  const integrals = await withSubject(await openTiny(t), TWIN, {}, (subject) => subject.integrate(path));
  const expected = await slopes(t, (weights, step) => {
    for (const part of ["weight", "bias"]) {
      const { values } = weights[`model.encoder.layers.1.final_layer_norm.${part}`];
      values.forEach((value, i) => (values[i] = value * (1 + step)));
    }
  });
  t.true(Math.max(...expected.map(Math.abs)) > 0.5);
  near(
    t,
    integrals.map(({ sum }) => sum),
    expected,
    2e-3,
  );
});

for (const layer of ["encoder", "embedding"]) {
  test(`on the ${layer}, the path's ends are the masked and the real source, and the scores sum to their difference`, async (t) => {
    const scope = await openTiny(t, { model: OTHER }); // with a scaled embedding
    const nodes = Array.from({ length: 400 }, (_, i) => (i + 0.5) / 400);
    const [integrals, real, masked] = await withSubject(scope, TWIN, {}, (subject) =>
      Promise.all([
        subject.integrate({ layer, baseline: "masked", nodes, weights: nodes.map(() => 1 / 400) }),
        subject.objective(subject.source.tokens.map(({ id }) => id)),
        subject.objective(subject.source.tokens.map(() => subject.filler)),
      ]),
    );
    const differences = real.map((value, i) => value - masked[i]);
    t.true(Math.max(...differences.map(Math.abs)) > 0.5);
    integralsSumTo(t, integrals, differences);
  });

  test(`on the ${layer}, an input equal to the baseline scores nothing`, async (t) => {
    const integrals = await withSubject(await openTiny(t), OTTERS, {}, (subject) => {
      const tokens = subject.source.tokens.map((token) => ({ ...token, id: subject.filler }));
      return subject
        .about({ ...subject.source, tokens }, [1, 2])
        .integrate({ layer, baseline: "masked", nodes: [0.3], weights: [1] });
    });
    t.deepEqual(
      integrals.map(({ tokens }) => Math.max(...tokens.map(Math.abs))),
      [0, 0],
    );
  });
}

test("a large residual is flagged, and a small one is not", async (t) => {
  const scope = await openTiny(t, { methods: ["integrated-gradients"], decisions: "all" });
  const warnings = [];
  const onWarning = ({ code }) => warnings.push(code);
  const fine = await scope.explain(OTTERS, { steps: 48, onWarning });
  t.true(fine.decisions.every((d) => d.residual["integrated-gradients"] < 0.01 && !d.unconverged));
  t.deepEqual(warnings, []);

  const rough = await scope.explain(OTTERS, { steps: 1, onWarning });
  const flagged = rough.decisions.filter((d) => d.unconverged?.includes("integrated-gradients"));
  t.true(flagged.length > 0 && flagged.every((d) => d.residual["integrated-gradients"] > 0.05));
  t.deepEqual(warnings, ["UNCONVERGED"]);
});

test("with no steps given, an integral that does not converge is refined, and the others are left", async (t) => {
  // Sharp cross-attention makes the path rough.
  const model = withWeights(t, (weights) => {
    for (const layer of [0, 1]) {
      const { values } = weights[`model.decoder.layers.${layer}.encoder_attn.q_proj.weight`];
      values.forEach((value, i) => (values[i] = 8 * value));
    }
  });
  const scope = await openTiny(t, { model, methods: ["integrated-gradients"], decisions: "all" });
  const [fixed, refined, fine] = await Promise.all(
    [16, undefined, 512].map((steps) => scope.explain(OTTERS, { steps })),
  );
  t.deepEqual([fixed.settings.mostSteps, refined.settings.mostSteps], [undefined, 128]);
  const rough = fixed.decisions.filter(({ unconverged }) => unconverged).length;
  t.true(rough > 0 && rough < fixed.decisions.length, `${rough} are rough`);

  const distance = (a, b) => Math.hypot(...a.map((score, i) => score - b[i]));
  for (const [i, decision] of refined.decisions.entries()) {
    const [before, after, exact] = [fixed, refined, fine].map(
      ({ decisions }) => decisions[i].attribution["integrated-gradients"],
    );
    t.is(decision.unconverged, undefined);
    if (fixed.decisions[i].unconverged) t.true(distance(after, exact) < distance(before, exact));
    else t.deepEqual(after, before);
  }
});

test("every method gives the same numbers alone, padded, reordered and at any batch size", async (t) => {
  const options = { methods: METHOD_NAMES, decisions: [0, 3, 7], steps: 6 };
  const others = [
    {
      text: "The oven has not gone out since the war. All staff stay.",
      summary: "The oven is still lit today",
    },
    TWIN,
  ];
  const alone = await (await openTiny(t, { ...options, batchSize: 1 })).explain(OTTERS);
  t.deepEqual(Object.keys(alone.decisions[3].attribution), METHOD_NAMES);

  const [first] = await collect((await openTiny(t, options)).explainAll([OTTERS, ...others]));
  const last = (
    await collect((await openTiny(t, { ...options, batchSize: 4 })).explainAll([...others, OTTERS]))
  ).at(-1);
  const pinched = await (await openTiny(t, { ...options, memory: 100_000 })).explain(OTTERS);
  for (const record of [first, last, pinched]) near(t, record.decisions, alone.decisions, ROUNDING);

  const fewer = await (await openTiny(t, { ...options, decisions: [3] })).explain(OTTERS);
  near(t, fewer.decisions[3], alone.decisions[3], ROUNDING);
});

test("swapping target and foil negates the scores, and a foil equal to the target gives zeros", async (t) => {
  const methods = [
    "occlusion",
    "sentence-occlusion",
    "input-gradient",
    "direct-gradients",
    "integrated-gradients",
    "integrated-gradients-embedding",
  ];
  const scope = await openTiny(t, { methods, decisions: [1], steps: 4 });
  const scores = async (word, foil) =>
    (await scope.explain({ ...OTTERS, summary: `The ${word}` }, { foil })).decisions[1];
  const [forward, backward, same] = await Promise.all([
    scores("of", "to"),
    scores("to", "of"),
    scores("of", "of"),
  ]);
  t.like(
    [forward, backward],
    [
      { text: " of", foil: { text: " to" } },
      { text: " to", foil: { text: " of" } },
    ],
  );
  for (const method of methods) {
    t.true(Math.max(...forward.attribution[method].map(Math.abs)) > 0.01);
    near(
      t,
      backward.attribution[method].map((score) => -score),
      forward.attribution[method],
      1e-4,
    );
    t.true(same.attribution[method].every((score) => score === 0));
  }
});

test("s+ is the method on the best sentences alone, and the others follow by P_sent", async (t) => {
  const sentences = [...OTTERS.sentences, "The tower was built in 1849."];
  const scope = await openTiny(t, { decisions: [2], temperature: 1 });
  const { source, decisions } = await scope.explain(
    { ...OTTERS, sentences },
    { methods: ["s+occlusion"], topSentences: 1 },
  );
  const { attribution, sentenceAttribution, sentences: support } = decisions[2];
  const order = (scores) => [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
  t.deepEqual(order(sentenceAttribution["s+occlusion"]), order(support));

  const [from, to] = source.sentences[order(support)[0]].tokens;
  const text = source.text.slice(source.tokens[from].start, source.tokens[to - 1].end);
  const alone = await scope.explain(
    { text, summary: OTTERS.summary },
    { methods: ["occlusion"], verbatim: true },
  );
  const expected = source.tokens.map((_, i) => alone.decisions[2].attribution.occlusion[i - from] ?? null);
  near(t, attribution["s+occlusion"], expected, 1e-4);
});

test("each method declares the settings that change its scores", async (t) => {
  const scope = await openTiny(t, { methods: METHOD_NAMES, decisions: [4], steps: 2, samples: 4 });
  const scores = async (change) => (await scope.explain(OTTERS, change)).decisions[4].attribution;
  const before = await scores({});
  for (const [setting, value] of Object.entries({ seed: 1, steps: 1, topSentences: 1, samples: 8 })) {
    const after = await scores({ [setting]: value });
    const moved = (name) => before[name].some((score, i) => Math.abs(score - after[name][i]) > 1e-3);
    // Direct gradients have a setting of their own, which follows the option.
    const declares = (name) =>
      methodNamed(name).reads?.some((read) => read.replace("directSteps", "steps") === setting);
    t.deepEqual(METHOD_NAMES.filter(moved), METHOD_NAMES.filter(declares), setting);
  }
});

test("guided occlusion adds what is lost and what is gained to the 12 best gradients, and to each sentence", async (t) => {
  const scope = await openTiny(t, { decisions: [0, 4] });
  const methods = ["guided-occlusion", "integrated-gradients", "occlusion", "sentence-occlusion"];
  const { source, decisions } = await scope.explain(OTTERS, { methods, temperature: 1 });
  t.true(source.tokens.length > 24);
  const phrases = source.tokens.map((_, middle) =>
    source.tokens.filter((_, i) => Math.abs(i - middle) <= 2).map(({ id }) => id),
  );
  const givenPhrase = await withSubject(scope, OTTERS, {}, (subject) =>
    Promise.all(phrases.map((phrase) => subject.objective(phrase))),
  );
  for (const index of [0, 4]) {
    const { attribution, sentenceAttribution, sentences, probability } = decisions[index];
    const gradients = attribution["integrated-gradients"];
    const twelfth = gradients.toSorted((a, b) => b - a)[11];
    const gains = givenPhrase.map((logP) => logP[index] - Math.log(probability.empty));
    const tokens = gradients.map((score, i) =>
      score >= twelfth ? score + attribution.occlusion[i] + gains[i] / 2 : score,
    );
    near(t, attribution["guided-occlusion"], tokens, 1e-4);
    const losses = sentenceAttribution["sentence-occlusion"];
    near(
      t,
      sentenceAttribution["guided-occlusion"],
      sentences.map((p, i) => Math.log(p / probability.empty) + losses[i]),
      1e-4,
    );
  }
});

test("s+ wraps a method of the caller's, which is evaluated beside the built-in ones", async (t) => {
  const early = {
    name: "early",
    attribute: ({ source, decisions }) => decisions.map(() => source.tokens.map((_, i) => -i)),
  };
  const scope = await openTiny(t, {
    methods: ["lead", early, twoStage(early)],
    decisions: [1],
    evaluate: true,
  });
  const { evaluation, attribution } = (await scope.explain(OTTERS)).decisions[1];
  t.deepEqual(evaluation.early, evaluation.lead);
  t.true(attribution["s+early"].includes(null) && evaluation["s+early"].dispTok.length === 6);
});

test("a method's wrong result or failure is refused by name", async (t) => {
  const scope = await openTiny(t, { decisions: [1] });
  const attempts = [() => [[1, 2]], () => [], ({ source }) => [source.tokens.map(() => NaN)], () => null.x];
  for (const attribute of attempts) {
    await t.throwsAsync(scope.explain(OTTERS, { methods: [{ name: "mine", attribute }] }), {
      code: "METHOD_FAILED",
      message: /"mine" failed on "otters"/,
    });
  }
});

test("a method may give typed arrays, or the sentences' scores alone", async (t) => {
  const scope = await openTiny(t, { decisions: [1] });
  const methods = [
    { name: "typed", attribute: ({ source }) => [new Float32Array(source.tokens.length).fill(0.5)] },
    { name: "coarse", attribute: () => [{ sentences: Float64Array.of(3, -1) }] },
  ];
  const { source, decisions } = await scope.explain(
    { sentences: ["It rained.", "Nobody came."], summary: "It rained." },
    { methods },
  );
  const { attribution, sentenceAttribution } = decisions[1];
  t.deepEqual(sentenceAttribution, { typed: [0.5, 0.5], coarse: [3, -1] });
  t.deepEqual(attribution, {
    typed: source.tokens.map(() => 0.5),
    coarse: source.tokens.map(({ end }) => (end <= "It rained.".length ? 3 : -1)),
  });
});

test("one sentence, one token, all-zero scores and budgets above the document's size work", async (t) => {
  const zeros = {
    name: "zeros",
    attribute: ({ source, decisions }) => decisions.map(() => source.tokens.map(() => 0)),
  };
  const scope = await openTiny(t, {
    methods: [...METHOD_NAMES, zeros],
    decisions: "all",
    evaluate: true,
    fusion: true,
  });
  const {
    source,
    decisions: [decision],
  } = await scope.explain({ text: "A", summary: "A" });
  t.is(source.tokens.length, 1);
  const { full, empty } = decision.logProbability;
  for (const curves of Object.values(decision.evaluation)) {
    near(t, curves.dispTok, [-empty, ...Array(5).fill(-full)], 1e-4);
    near(t, curves.rmSent, [-full, ...Array(4).fill(-empty)], 1e-4);
  }
});

test("occlusion takes a pass for each source token, however long the summary", async (t) => {
  const scope = await openTiny(t, { methods: ["occlusion"], decisions: "all" });
  for (const summary of [
    "Otters",
    "Otters have returned to a river in South Yorkshire for the first time.",
  ]) {
    let passes;
    const { source } = await scope.explain(
      { ...OTTERS, summary },
      { onCosts: (_, costs) => (passes = costs.occlusion.passes) },
    );
    t.is(passes, source.tokens.length + 1);
  }
});

test("inputs that repeat across methods, budgets and decisions run once", async (t) => {
  const scope = await openTiny(t, { evaluate: true });
  const twin = {
    name: "twin",
    attribute: ({ source, decisions }) => decisions.map(() => source.tokens.map((_, i) => -i)),
  };
  const record = await scope.explain(OTTERS, { evaluate: false });
  scope.runtime.devices[0].scheduler.takeUsage();
  await scope.explain(record, { methods: ["lead", twin], decisions: "all" });
  // Nothing and everything; 5 shown and 5 masked; the first 1 or 2 of 3 sentences shown, and removed.
  const firstSentenceIsABudget = [1, 2, 4, 8, 16].includes(record.source.sentences[0].tokens[1]);
  t.is(scope.runtime.devices[0].scheduler.takeUsage().passes, 2 + 10 + 4 - Number(firstSentenceIsABudget));
});

test("s+ is charged for sentence probing, although that has already run", async (t) => {
  let costs;
  await (
    await openTiny(t)
  ).explain(OTTERS, { methods: ["s+attention"], decisions: [1], onCosts: (_, all) => (costs = all) });
  t.is(costs["s+attention"].passes, OTTERS.sentences.length + 1);
});

test("decisions are chosen by mode, number, words and seed", async (t) => {
  const scope = await openTiny(t, { methods: ["random"] });
  const chosen = async (options) =>
    (await scope.explain(OTTERS, options)).decisions.filter((d) => d.attribution);
  const all = await chosen({ decisions: "all" });
  t.deepEqual(
    await chosen({}),
    all.filter(({ mode }) => mode === "CTX"),
  );
  t.deepEqual(await chosen({ decisions: [4, 1, 4] }), [all[1], all[4]]);
  t.is((await chosen({ target: "Otters  have" })).map(({ text }) => text).join(""), " otters have");

  const [once, again, reseeded] = await Promise.all(
    [0, 0, 1].map((seed) => chosen({ decisions: "all", sample: 3, seed })),
  );
  t.is(once.length, 3);
  t.deepEqual(scoresOf({ decisions: once }), scoresOf({ decisions: again }));
  t.notDeepEqual(
    once.map(({ start }) => start),
    reseeded.map(({ start }) => start),
  );

  const warnings = [];
  await chosen({ target: "zebra", onWarning: ({ message }) => warnings.push(message) });
  await chosen({ decisions: [1, 99], onWarning: ({ message }) => warnings.push(message) });
  t.regex(warnings.join("\n"), /spells "zebra".*\n.*no decision 99/);
});

test("methods that take one path share it, and each is charged for it", async (t) => {
  const scope = await openTiny(t, { methods: ["integrated-gradients", "guided-occlusion"], decisions: [1] });
  let costs;
  await scope.explain(OTTERS, { onCosts: (_, all) => (costs = all) });
  t.is(scope.runtime.devices[0].scheduler.takeUsage().operations.get("integrate").batches, 1);
  t.true(costs["guided-occlusion"].passes > costs["integrated-gradients"].passes);
});
