/** The fused decisions, laid out as in the paper's Table 6. */
import type { SummaryRecord } from "../../record/record.js";
import type { Word } from "../../text/words.js";
import { heading, type Style } from "./paint.js";
import { wrap } from "./table.js";

const CONTEXT_WORDS = 8;

export function renderFusion(
  { settings, source, summary, decisions }: SummaryRecord,
  words: Word[],
  style: Style,
): string[] {
  if (!settings.fusion) return [];
  const row = (probability: number, text: string): string[] =>
    wrap(text, style.width - 8).map((line, i) => `  ${i === 0 ? probability.toFixed(2) : "    "}  ${line}`);

  const cases = decisions.flatMap(({ pair, sentences }, index) => {
    if (!pair?.fused || !sentences) return [];
    const at = words.findIndex(({ tokens }) => index < tokens[1]);
    const from = words[Math.max(0, at - CONTEXT_WORDS)].start;
    const before = `${from > 0 ? "…" : ""}${summary.text.slice(from, words[at].start)}`;
    const word = summary.text.slice(words[at].start, words[at].end).replace(/\S.*/s, "«$&»");
    const alone = pair.sentences.flatMap((i) =>
      row(sentences[i], `${i + 1}. ${source.text.slice(source.sentences[i].start, source.sentences[i].end)}`),
    );
    return [
      [
        "",
        ...alone,
        ...row(pair.probability, `(${pair.sentences.map((i) => i + 1).join(", ")}) ${before}${word}`),
      ],
    ];
  });

  const hard = decisions.filter((decision) => decision.hard).length;
  const share = (total: number): string =>
    total > 0 ? ` (${Math.round((100 * cases.length) / total)}%)` : "";
  return [
    heading("Sentence fusion", style, "the token's probability given each sentence, then both"),
    `  ${cases.length} fused, of ${hard} hard decisions${share(hard)} and ${decisions.length} in all${share(decisions.length)}`,
    ...cases.flat(),
  ];
}
