// Direct gradients on real weights, against their definition computed one decision at a time, and on
// short sources, where the right evidence for a copied word is known.
import test from "ava";
import { open, readDocuments, wordScores } from "../../dist/index.js";
import { near, reference, tolerances } from "../support/agreement.js";
import { DEVICE, fixture } from "../support/tiny.js";

/** For each CTX word of the summary that stands once in the source: is that word its best evidence? */
function pointing(record) {
  const { sourceWords, summaryWords } = wordScores(record, "direct-gradients");
  const spelling = (text, { start, end }) => text.slice(start, end).trim().toLowerCase();
  const source = sourceWords.map((word) => spelling(record.source.text, word));
  return summaryWords.flatMap((word) => {
    const text = spelling(record.summary.text, word);
    const place = source.indexOf(text);
    const standsOnce = place >= 0 && place === source.lastIndexOf(text);
    if (!standsOnce || !/^(\w{4,}|\d+)$/.test(text) || record.decisions[word.tokens[0]].mode !== "CTX")
      return [];
    return word.scores[place] === Math.max(...word.scores);
  });
}

for (const { model, decisions, ...document } of reference("real-direct.jsonl")) {
  test(model, async (t) => {
    const scope = await open({
      ...DEVICE,
      threads: undefined,
      model,
      lm: /t5/.test(model) ? model : undefined,
    });
    t.teardown(() => scope.close());
    const record = await scope.explain(document, { methods: ["direct-gradients"] });
    near(t, record.decisions, decisions, tolerances({ numbers: 0, scores: 0.02 }));
    if (/SmolLM/.test(model)) return;

    const sources = readDocuments(fixture("short-sources.jsonl"), { summaryField: "summary" });
    const hits = [];
    for await (const short of scope.explainAll(sources, { methods: ["direct-gradients"], probing: false }))
      hits.push(...pointing(short));
    const right = hits.filter(Boolean).length;
    t.log(`a copied word is its own best evidence in ${right} of ${hits.length} cases`);
    t.true(hits.length >= 40 && right >= 0.9 * hits.length);
  });
}
