// The accuracy of sentence splitting and tagging on public data.
//   node scripts/bench/text.js GOLDEN_RULES.json XSUM.jsonl CNNDM.jsonl TREEBANK.conllu
// GOLDEN_RULES.json is a list of { text, sentences }; XSum's `document` must have its line breaks.
import { readFileSync } from "node:fs";
import model from "wink-eng-lite-web-model";
import wink from "wink-nlp";
import { splitSentences } from "../../dist/text/sentences.js";
import { tagSpans } from "../../dist/text/tags.js";

const [rules, xsum, cnndm, treebank] = process.argv.slice(2).map((path) => readFileSync(path, "utf8").trim());
const field = (lines, name) => lines.split("\n").map((line) => JSON.parse(line)[name]);
const share = (hits) => `${hits.filter(Boolean).length} of ${hits.length}`;

const [segmenter, nlp] = [new Intl.Segmenter("en", { granularity: "sentence" }), wink(model, ["sbd"])];
const splitters = {
  sumscope: (text) => splitSentences(text).map(({ start, end }) => text.slice(start, end)),
  "Intl.Segmenter": (text) => Array.from(segmenter.segment(text), ({ segment }) => segment),
  "wink-nlp": (text) => nlp.readDoc(text).sentences().out(),
};

/** Where sentences end, counted in characters that are not blank. */
function breaks(sentences) {
  let end = 0;
  const ends = new Set(sentences.map((sentence) => (end += sentence.replace(/\s/g, "").length)));
  return [...ends].filter((at) => at > 0 && at < end);
}

function score(split) {
  const same = (a, b) => breaks(a).join() === breaks(b).join();
  const found = field(xsum, "document").map((text) => [
    breaks(text.split("\n")),
    breaks(split(text.replaceAll("\n", " "))),
  ]);
  const wrapped = (text) => text.replace(/\s+/g, " ").replace(/(\S.{0,71}|\S+)(?: |$)/g, "$1\n");
  return {
    "Golden Rules": share(JSON.parse(rules).map(({ text, sentences }) => same(split(text), sentences))),
    "XSum's breaks found": share(found.flatMap(([lines, ours]) => lines.map((at) => ours.includes(at)))),
    "breaks within lines": found.flatMap(([lines, ours]) => ours.filter((at) => !lines.includes(at))).length,
    "same when wrapped": share(
      field(cnndm, "article").map((text) => same(split(text), split(wrapped(text)))),
    ),
  };
}

console.table(Object.fromEntries(Object.entries(splitters).map(([name, split]) => [name, score(split)])));

const tagged = treebank.split("\n\n").flatMap((sentence) => {
  const [, text] = /^# text = (.*)/m.exec(sentence);
  let end = 0;
  const words = Array.from(sentence.matchAll(/^\d+\t([^\t]+)\t[^\t]+\t(\w+)/gm), ([, word, tag]) => {
    const start = text.indexOf(word, end);
    return { start, end: (end = start + word.length), tag };
  });
  return tagSpans(text, words).map((tag, i) => tag === words[i].tag);
});
console.log(`Parts of speech right: ${share(tagged)}`);
