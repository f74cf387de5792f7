// What a model reads around a source and before a summary, and where a summary ends.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { conventionsOf } from "../../dist/analysis/roles.js";
import { readMetadata } from "../../dist/checkpoints/checkpoint.js";
import { open } from "../../dist/index.js";
import { tokenName } from "../../dist/render/wording.js";
import { near, reference } from "../support/agreement.js";
import { copyOf, editJson, withSettings } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { fixture, OTTERS, TINY } from "../support/tiny.js";

const FAMILIES = Object.fromEntries(reference("families.jsonl").map((line) => [line.title, line]));
const folderOf = (name) => fixture(`families/${name}`);
const idsOf = (tokens) => tokens.map(({ id }) => id);
const outlineOf = (model) => readMetadata(model, undefined, {});
const alone = (t, model, options) => openTiny(t, { model, lm: model, ...options });

/** The record, with the warnings that came with it. */
async function explain(scope, document) {
  const warnings = [];
  const record = await scope.explain(document, { onWarning: (warning) => warnings.push(warning) });
  return { ...record, warnings };
}

function withTemplate(t, name, edit) {
  const model = copyOf(t, folderOf(name));
  const path = join(model, "chat_template.jinja");
  writeFileSync(path, edit(readFileSync(path, "utf8")));
  return model;
}

for (const { title, model, prompts } of Object.values(FAMILIES).filter(
  ({ title, model }) => title === model,
)) {
  test(`${title}: the ids are those of the whole prompt, and a convention says where its parts' would differ`, async (t) => {
    const outline = await outlineOf(folderOf(model));
    for (const { prompt, text, ids } of prompts) {
      const { head, tokens, tail } = await outline.prompt(prompt).tokenize(text);
      t.deepEqual([...head, ...idsOf(tokens), ...tail], ids, `${prompt} ${text}`);
      t.is(tokens.map(({ start, end }) => text.slice(start, end)).join(""), text);
      if (outline.conventions(prompt).includes("whole-prompt")) continue;
      t.deepEqual(idsOf(tokens), await outline.tokenizer.encode(text), `${prompt} ${text}`);
      t.deepEqual({ head, tail }, await outline.prompt(prompt).frame());
    }
  });
}

test("the space before a source is its first token's, so S∅ has none", async (t) => {
  for (const model of [TINY.model, folderOf("qwen2"), folderOf("gemma-3")]) {
    const { prompt, tokenizer } = await outlineOf(model);
    const spaced = prompt("In one sentence: {text}");
    for (const text of ["the tower", "1849"]) {
      const { head, tokens } = await spaced.tokenize(text);
      t.deepEqual([tokenizer.textOf(head.at(-1)), tokenizer.textOf(tokens[0].id)[0]], [":", " "]);
      t.deepEqual((await spaced.frame()).head, head);
    }
  }
});

test("a source that is cut keeps the prompt's whole tail", async (t) => {
  const prompt = (await outlineOf(folderOf("phi-4-mini"))).prompt("{text}\n\nIn short:");
  for (const count of [2, 400]) {
    const text = "It rained. ".repeat(count).trim();
    const [whole, cut] = [await prompt.tokenize(text), await prompt.tokenize(text, 3)];
    t.deepEqual([cut.tokens, cut.tail], [whole.tokens.slice(0, 3), (await prompt.frame()).tail]);
    t.true(whole.tail.length < cut.tail.length, "the last full stop takes in the line breaks");
    t.true(Math.abs(cut.total - whole.total) <= 1);
  }
});

test("a checkpoint whose numbers no rule has changed has no conventions", async (t) => {
  for (const model of [TINY.model, ...["llama-3", "qwen2", "qwen3", "mbart", "mbart-50"].map(folderOf)]) {
    const outline = await outlineOf(model);
    t.is(conventionsOf({ summarizer: outline, lm: outline }, outline.defaults), undefined, model);
  }
  t.deepEqual((await outlineOf(folderOf("mt5"))).conventions("summarize: {text}"), []);
  t.deepEqual((await outlineOf(TINY.model)).conventions("In one sentence: {text}"), ["whole-prompt"]);
  t.deepEqual((await outlineOf(folderOf("pegasus"))).conventions(), ["sentence-mask"]);
});

test("a block of thoughts that a template opens is closed", async (t) => {
  for (const [opened, closed] of [
    ["<think>", "<think>\n\n</think>\n\n"],
    ["<think>\n\n", "<think>\n\n</think>\n\n"],
    ["[THINK]", "[THINK]\n\n[/THINK]\n\n"],
  ]) {
    const [found, expected] = await Promise.all(
      [opened, closed].map((block) =>
        outlineOf(withTemplate(t, "qwen3", (text) => text.replace("<think></think>", block))),
      ),
    );
    t.deepEqual(await found.prompt().frame(), await expected.prompt().frame());
    t.deepEqual([found.conventions("{text}"), expected.conventions("{text}")], [["closed-think"], []]);
    t.deepEqual(await found.tokenizer.encode("</think>"), await expected.tokenizer.encode("</think>"));
  }
});

test("a template is told that there are no tools, and no documents", async (t) => {
  const plain = await (await outlineOf(folderOf("qwen2"))).prompt().frame();
  for (const name of ["tools", "documents"]) {
    const outline = await outlineOf(
      withTemplate(t, "qwen2", (text) => `{% if ${name} is not none %}Use these.{% endif %}${text}`),
    );
    t.deepEqual([await outline.prompt().frame(), outline.conventions("{text}")], [plain, ["no-tools"]]);
  }
});

for (const [name, end] of Object.entries({
  qwen2: 400,
  "llama-3": 401,
  "gemma-3": 1,
  "phi-4-mini": 400,
  mistral: 0,
})) {
  test(`${name} stops at its template's end of turn, though its settings name another token`, async (t) => {
    const model = withSettings(t, "generation_config.json", { eos_token_id: end }, folderOf(name));
    const scope = await alone(t, model);
    for (const { text, ids } of FAMILIES[name].searches)
      t.deepEqual(idsOf((await scope.explain({ text })).decisions), ids);
    const outline = await outlineOf(model);
    t.deepEqual(outline.search.ends, [end, (await outlineOf(folderOf(name))).search.ends.at(-1)]);
    t.true(outline.conventions("{text}").includes("end-of-turn"));
  });
}

test("a record marks its family's end token among the guesses, and older records' are known by their spelling", async (t) => {
  const [{ text }] = FAMILIES["gemma-3"].searches;
  const summary = "The tower was built in 1849. All stay.";
  const { decisions } = await (await alone(t, folderOf("gemma-3"))).explain({ text, summary });
  const guesses = decisions.flatMap(({ top }) => top.full);
  t.is(tokenName(guesses.find(({ text }) => text === "<end_of_turn>")), "(end of summary)");
  t.deepEqual(
    ["</s>", "<|im_end|>", "<|eot_id|>", "<s>", "<|end_header_id|>"].map((text) => tokenName({ text })),
    [...Array(3).fill("(end of summary)"), "(start of summary)", "<|end_header_id|>"],
  );
});

test("a language's code that mBART-50 writes unforced is part of the opening", async (t) => {
  const { case: document, record, searches } = FAMILIES["mbart-50"];
  const model = withSettings(
    t,
    "generation_config.json",
    { forced_bos_token_id: null },
    folderOf("mbart-50"),
  );
  editJson(join(model, "tokenizer_config.json"), (config) => delete config.tgt_lang);
  const scope = await alone(t, model);
  const own = ({ decisions }) => decisions.map(({ id, logProbability }) => ({ id, logProbability }));
  near(
    t,
    own(await scope.explain({ sentences: document.sentences, summary: document.summary })),
    own(record),
    1e-4,
  );
  t.deepEqual(idsOf((await scope.explain({ text: searches[0].text })).decisions), searches[0].ids);
  t.deepEqual((await outlineOf(model)).conventions("{text}"), ["language-code"]);
});

test("PEGASUS's <n> is a line break, written or supplied", async (t) => {
  const [{ text, ids }] = FAMILIES.pegasus.searches;
  const model = copyOf(t, folderOf("pegasus"));
  editJson(join(model, "tokenizer.json"), ({ model }) => (model.vocab[ids[2]] = ["<n>", 0]));
  const scope = await alone(t, model);
  const { tokenizer } = await outlineOf(model);
  t.like(tokenizer.decode(ids).text.match(/\n|<n>/), ["\n"]);
  for (const summary of ["It rained.<n>All stay.", "It rained.\nAll stay."]) {
    const record = await scope.explain({ text, summary });
    t.is(record.summary.text, "It rained.\nAll stay.");
    t.like(
      record.decisions.find(({ id }) => id === ids[2]),
      { text: "\n", start: 10, end: 11 },
    );
    t.is(record.settings.filler, "<pad>");
  }
});

test("a warning says how much of a text the model cannot read", async (t) => {
  const scope = await alone(t, folderOf("t5"));
  const unread = async (document) =>
    (await explain(scope, document)).warnings
      .filter(({ code }) => code === "UNKNOWN_TOKENS")
      .map(({ message }) => message);
  const [summary, source] = await unread({ text: "The 大桥 is 关闭", summary: "大桥关闭。" });
  t.regex(source, /4 of the 9 characters \(45%\) of its source, such as 大 桥 关 闭/);
  t.regex(summary, /5 of the 5 characters \(100%\) of its summary/);
  t.deepEqual(await unread(OTTERS), []);
});

test("a summary too long for T5's LM∅ is refused at once", async (t) => {
  const scope = await alone(t, folderOf("t5"));
  const summary = "the ".repeat(9000);
  await t.throwsAsync(scope.explain({ text: "It rained.", summary }), {
    code: "INVALID_DOCUMENT",
    message: /room for 1024/,
  });
});

test("a language model without a tokenizer takes the summarizer's, if it is of its kind", async (t) => {
  function bare(name) {
    const folder = copyOf(t, folderOf(name));
    rmSync(join(folder, "tokenizer.json"));
    writeFileSync(join(folder, "spiece.model"), "");
    return folder;
  }
  for (const name of ["pegasus", "mbart-50", "mt5"]) {
    const {
      twoSentences,
      case: { sentences },
    } = FAMILIES[name];
    const scope = await openTiny(t, { model: folderOf(name), lm: bare(name) });
    near(
      t,
      (await scope.explain({ sentences, summary: twoSentences.summary })).decisions,
      twoSentences.decisions,
      1e-4,
    );
  }
  await t.throwsAsync(open({ model: folderOf("t5"), lm: bare("pegasus") }), {
    message: /only as spiece.model/,
  });
});
