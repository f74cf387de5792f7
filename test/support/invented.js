/** Records whose numbers are made up, so that a test knows what a report must show. */

export const SETTINGS = {
  model: { name: "some/summarizer", revision: "a".repeat(40) },
  lm: { name: "some/language-model", revision: "b".repeat(40) },
  filler: "<pad>",
  dtype: "fp32",
  beams: 4,
  minLength: 0,
  maxLength: 60,
  maxSourceTokens: 1024,
  verbatim: false,
  temperature: 0.5,
  decoderStart: "model",
  methods: [],
  decisions: "ctx",
  seed: 0,
  steps: 16,
  topSentences: 2,
  evaluate: false,
  fusion: false,
};

const PLACES = { LM: [0.1, 0.1], CTX: [1.9, 1.9], PT: [0.1, 1.9], FT: [1.9, 0.1], OTHER: [1, 0.1] };

/** Cuts at each `|` and before each space. An empty piece is one more byte of the character before it. */
function tokensOf(marked, start = 0) {
  const tokens = [];
  for (const text of marked.split(/\||(?= )/)) {
    const end = tokens.at(-1)?.end ?? start;
    tokens.push(text ? { start: end, end: end + text.length } : { ...tokens.at(-1) });
  }
  return tokens;
}

/**
 * `sentences` and `summary` are marked with `|` where a token ends within a word.
 * `decisions` overrides fields by a decision's number; the others are plain CTX, found in the first sentence.
 */
export function invent({ id, sentences, summary, unread = "", decisions = {}, settings = {} }) {
  const source = { text: "", tokens: [], sentences: [], truncated: unread !== "" };
  for (const sentence of sentences) {
    const marked = source.text ? ` ${sentence}` : sentence;
    const [start, first] = [source.text.length, source.tokens.length];
    source.tokens.push(...tokensOf(marked, start).map((span, i) => ({ id: first + i, ...span })));
    source.text += marked.replaceAll("|", "");
    source.sentences.push({ start, end: source.text.length, tokens: [first, source.tokens.length] });
  }
  source.text += unread;

  const text = summary.replaceAll("|", "");
  function decision(span, i) {
    const { mode = "CTX", at = PLACES[mode], full = 0.9, ...rest } = decisions[i] ?? {};
    const token = { id: 100 + i, text: text.slice(span.start, span.end) };
    const guess = (word, probability) => [{ id: 7, text: word, probability }];
    return {
      ...token,
      ...span,
      mode,
      hard: false,
      distance: { lm: at[0], empty: at[1] },
      probability: { full, empty: 0.02, lm: 0.01 },
      logProbability: { full: Math.log(full), empty: -4, lm: -5 },
      top: {
        full: full > 0.5 ? [{ ...token, probability: full }] : guess(" instead", 0.6),
        empty: guess(" year", 0.4),
        lm: guess(" thing", 0.3),
      },
      sentences: sentences.map((_, k) => (k === 0 ? 0.8 : 0)),
      ...rest,
    };
  }
  return {
    format: 1,
    id,
    settings: { ...SETTINGS, ...settings },
    source,
    summary: { text, generated: false },
    decisions: summary ? tokensOf(summary).map(decision) : [],
  };
}
