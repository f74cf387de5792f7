import test from "ava";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { guess, madeRecord } from "../support/made-records.js";

// The source is "Rain fell. Welbeck was man of the match.", in 10 tokens.
const render = (tokens, settings, style) =>
  renderExplanation(madeRecord("doc", tokens, settings), { colour: false, width: 80, ...style });
const scored = (text, scores) => ({ text, attribution: { m: scores }, sentenceAttribution: { m: [0, 1] } });

test("each whole word has its mode's mark beneath it, and the legend has the shares", (t) => {
  const text = render([
    { text: "A", mode: "LM" },
    { text: " Bur", mode: "LM", probability: { full: 0.9, empty: 0.9, lm: 0.9 } },
    { text: "berry", mode: "PT", probability: { full: 0.9, empty: 0.02, lm: 0.8 } },
    { text: " 北京", hard: true },
  ]);
  t.true(text.includes("  A Burberry 北京\n  . PPPPPPPP ####\n"));
  t.regex(text, /LM +50%[^]*CTX +0%[^]*CTX-Hd +25%[^]*PT +25%/);
  t.regex(text, /PT +“berry” in “Burberry”/);
});

test("without a method, the evidence is the best sentence by P_sent", (t) => {
  const text = render([
    { text: "Rain", sentences: [0.9, 0.1] },
    { text: " match", sentences: [0.2, 0.8] },
  ]);
  t.true(
    text.includes(
      "  “Rain” (0.90)\n    ← 1. Rain fell.\n  “match” (0.80)\n    ← 2. Welbeck was man of the match.",
    ),
  );
});

test("a method's scores are summed over a word on both sides, and its top words marked", (t) => {
  const text = render([
    scored("Wel", [0, 0, 0, 2, 0, 0, 0, 0, 1, 0]),
    { ...scored("beck", [0, 0, 0, 3, 0, -0.25, 0, 0, 0, 0]), unconverged: ["m"] },
  ]);
  t.true(
    text.includes(
      "“Welbeck”  «Welbeck» +5.0  «match» +1.0  large residual!\n    ← 2. «Welbeck» was man of the «match».",
    ),
  );
});

test("a fused decision shows each sentence's probability and the pair's", (t) => {
  const fused = {
    text: " won",
    hard: true,
    sentences: [0.09, 0.16],
    pair: { sentences: [0, 1], probability: 0.71, fused: true },
  };
  const text = render(["He", fused, { text: " it", hard: true }, "."], { fusion: true });
  t.true(text.includes("1 fused, of 2 hard decisions (50%) and 4 in all (25%)"));
  t.true(
    text.endsWith("  0.09  1. Rain fell.\n  0.16  2. Welbeck was man of the match.\n  0.71  (1, 2) He «won»"),
  );
});

test("a token that was not the model's first choice is named", (t) => {
  const top = { full: guess(" lost"), empty: guess(" won"), lm: guess(" won") };
  t.true(render(["He", { text: " won", top }]).includes("“won” (over “lost”)"));
});

test("a document's escape codes do not reach the terminal, and colour comes only when asked for", (t) => {
  t.false(render(["a\u001b[31m", " \u009b2J<s>"]).match(/[\p{Cc}--\n]/v) !== null);
  t.true(render(["a"], {}, { colour: true }).includes("\u001b[34ma"));
});

test("lines fit the width", (t) => {
  const lines = render(Array(60).fill(" seven's"), {}, { width: 80 }).split("\n");
  t.is(lines.filter((line) => /^ +=======/.test(line)).length, 7); // 9 words fit a line
  t.true(lines.every((line) => line.length <= 80));
});

test("a summary keeps its lines and their indentation, and a chat model's FT has its caveat", (t) => {
  const tokens = ["**", "Rain", "**", ":", "\n\n", "-", " It", " fell", ".\n", " ", " -", " Hard"];
  const text = render(
    tokens.with(4, { text: "\n\n", mode: "FT", probability: { full: 0.9, empty: 0.8, lm: 0.01 } }),
    { chat: true },
  );
  t.true(text.includes("  **Rain**:\n  =========\n\n  - It fell.\n  = == =====\n    - Hard\n    = ====\n"));
  t.regex(text, /FT +“↵”[^]*model.s\s+writing\s+style/);
});

const evidence = (tokens, settings) => render(tokens, settings, { width: 120 }).split("\n\nEvidence by ")[1];
const by = (method, text, scores, rest) => ({ text, attribution: { [method]: scores }, ...rest });
const only = (position, score = 1) => Array(10).fill(0).with(position, score);

test("a sentence's score is shown for the sentence, and a rank as a rank", (t) => {
  const spread = [0.5, 0.5, 0.5, ...Array(7).fill(2)];
  t.regex(
    evidence(["Wel", "beck"].map((text) => by("sentence-shapley", text, spread))),
    /\n {2}“Welbeck” {2}sentence 2: \+4\.0\n {4}← 2\. Welbeck was man of the match\.$/,
  );
  const lead = [...Array(10).keys()].map((i) => -i);
  t.regex(
    evidence(["Wel", "beck"].map((text) => by("lead", text, lead))),
    /“Welbeck” {2}«Rain» rank 1 {2}«fell» rank 2 {2}«\.» rank 3\n {4}← 1\. «Rain fell\.»$/,
  );
});

test("a word says if only some of its tokens were scored, and a top word says if it stands elsewhere", (t) => {
  t.regex(
    evidence(["Wel", by("occlusion", "beck", only(3, 2).with(0, 1).with(8, 0.1))]),
    /“Welbeck” {2}«Welbeck» \+2\.0 {2}«Rain» \+1\.0 \(sentence 1\) {2}\(only 1 of its 2 tokens was scored\)\n/,
  );
  t.regex(evidence([by("occlusion", "It", Array(10).fill(0))]), /“It” {2}every score is 0/);
});

test("with every token scored, names, numbers and hard decisions are shown, unless the user chose", (t) => {
  const tokens = ["It", " was", " Welbeck", " who", " scored", " 3", " goals", " in", " rain", "!"].map(
    (text) => by("occlusion", text, only(text === " rain" ? 0 : 3), { hard: [" rain", "!"].includes(text) }),
  );
  const phrases = (settings) => evidence(tokens, settings).match(/(?<=^ {2}“)[^”]*/gm);
  t.deepEqual(phrases({ decisions: "all" }), ["Welbeck", "3", "rain"]);
  t.regex(evidence(tokens, { decisions: "all" }), /--target WORD[^]*--out/);
  for (const chosen of [{ decisions: "all", sample: 10 }, { decisions: [...tokens.keys()] }]) {
    t.deepEqual(phrases(chosen), ["It was Welbeck who scored 3 goals in", "!", "rain"]);
    t.notRegex(evidence(tokens, chosen), /--target/);
  }
  t.is(phrases({ decisions: "all", target: "It was" }).length, 1);
  t.regex(evidence(tokens.slice(0, 2), { decisions: "all" }), /no name, number or hard decision/);
});

test("a foil's probability is shown at the token where the word parts from it", (t) => {
  const shared = { id: 1, foil: { id: 1, text: " ", probability: 0.9 } };
  const word = (foil) => [
    by("occlusion", " ", only(3, 0), shared),
    by("occlusion", "Thierry", only(3), { id: 2, foil }),
  ];
  t.regex(
    evidence(word({ id: 3, text: "Math", probability: 0.04 }), { foil: "Mathieu" }),
    /«Welbeck» \+1\.0\n {2}“Thierry” has a probability of 0\.90, and the foil's “Math” of 0\.04\.\n/,
  );
  t.notRegex(evidence(word({ id: 3, text: "Math" }), { foil: "Mathieu" }), /probability/);
});
