import { idsOf } from "../../ablation/partial.js";
import { refuse, SumscopeError } from "../../base/errors.js";
import { claimsOf } from "../../check/claims/claims.js";
import type { Search } from "../../engine/addon.js";
import { type Frame, framed } from "../../engine/scorer.js";
import type { Source, SummaryRecord, Token } from "../../record/record.js";
import { clean, cleanLines } from "../../text/source.js";
import { type PreparedDocument, rejectDocument } from "../prepare.js";
import { whyNotGenerated } from "../reuse.js";
import { distinct } from "../roles.js";
import type { Context } from "./context.js";
import { warnOfUnknown } from "./read.js";

export interface TokenizedSummary {
  text: string;
  tokens: Token[];
  /** The start of the text that the user gave. */
  prefix?: string;
  /** Where S_full's predictions are, if the search has left them. */
  slots?: number[];
}

/** The summary that came with the document, if any. */
export async function givenSummary(
  context: Context,
  { summary, earlier }: PreparedDocument,
): Promise<TokenizedSummary | undefined> {
  if (summary === undefined) return undefined;
  const { tokenizer, settings } = context;
  if (settings.prefix !== undefined && !earlier?.summary.generated)
    context.warn("SUMMARY_KEPT", "its summary is supplied, so the prefix goes unused");
  const prefix = earlier?.summary.prefix;
  if (earlier) {
    // Generated ids need not be the ones that their text tokenizes to, so a record's own are kept.
    const ids = earlier.decisions.map(({ id }) => id);
    if (tokenizer.decode(ids).text === summary)
      return checkedSummary(context, { ...tokenizer.decode(ids.slice(startTokens(context, ids))), prefix });
    const opening = prefix && (await tokenized(context, prefix, true));
    const respelled = opening && withOpening(context, tokenizer.decode(ids), opening);
    if (respelled && respelled.text === summary) return checkedSummary(context, respelled);
  }
  const given = await tokenized(context, summary, settings.verbatim || earlier !== undefined);
  if (given.tokens.length === 0) rejectDocument(context.id, "has no summary that the tokenizer reads");
  return { ...given, prefix };
}

/** A user's words, as the start or the whole of a summary. */
async function tokenized(context: Context, words: string, verbatim: boolean): Promise<TokenizedSummary> {
  const { summarizer } = context.checkpoints;
  const { writesLines, lineBreak } = summarizer;
  const tidied = writesLines
    ? cleanLines(lineBreak ? words.replaceAll(lineBreak, "\n") : words)
    : clean(words);
  const text = verbatim ? words : tidied;
  const summary = checkedSummary(context, {
    text,
    tokens: await summarizer.prompt(context.settings.prompt).tokenizeSummary(text),
  });
  warnOfUnknown(context, "summary", summary);
  return summary;
}

/** The prefix's words, and all that the search is given: the decoder's opening, past its start token, and then those. */
async function prefixOf(
  context: Context,
  frame: Frame,
): Promise<{ words?: TokenizedSummary; given?: number[] }> {
  const { prefix: text, verbatim, maxLength, decoderStart } = context.settings;
  if (text === undefined) return {};
  const words = await tokenized(context, text, verbatim);
  const prefix = words.tokens.map(({ id }) => id);
  if (prefix.length === 0) refuse('Option "prefix" has nothing that the tokenizer reads.');
  const { shape, opening } = context.checkpoints.summarizer;
  const given = [
    ...(decoderStart === "bare" ? opening : frame.opening).slice(shape.encoder ? 1 : 0),
    ...prefix,
  ];
  // A search's length counts the start token and the end token.
  if (given.length + 2 > maxLength)
    refuse(
      `Option "prefix" takes ${prefix.length} tokens, which needs --max-length ${given.length + 2} or more.`,
    );
  return { words, given };
}

/** Marks a decoded summary's opening as the user's. If the vocabulary cannot spell it, the user's words replace the <unk>. */
function withOpening(
  context: Context,
  decoded: TokenizedSummary,
  opening: TokenizedSummary,
): TokenizedSummary {
  const { length } = opening.tokens;
  const end = decoded.tokens[length - 1]?.end ?? 0;
  if (!opening.tokens.some(({ id }) => id === context.tokenizer.unknown))
    return { ...decoded, prefix: decoded.text.slice(0, end) };
  const shift = opening.text.length - end;
  const rest = decoded.tokens
    .slice(length)
    .map(({ id, start, end }) => ({ id, start: start + shift, end: end + shift }));
  return {
    text: opening.text + decoded.text.slice(end),
    tokens: [...opening.tokens, ...rest],
    prefix: opening.text,
  };
}

/** The checkpoint's search, with the settings that a user can change. */
export function searchOf({ checkpoints, settings: { beams, minLength, maxLength } }: Context): Search {
  return { ...checkpoints.summarizer.search, beams, minLength, maxLength };
}

export async function generate(context: Context, source: Source, frame: Frame): Promise<TokenizedSummary> {
  const { unsupported, samples, name, unforced } = context.checkpoints.summarizer;
  if (unsupported.length > 0) {
    const cause = `${name} generates with ${unsupported.join(", ")}, which sumscope does not have`;
    throw new SumscopeError("INVALID_MODEL", `${cause}. Supply the summaries, or remove the setting.`);
  }
  if (samples)
    context.warnOnce("NO_SAMPLING", `${name} sets do_sample, but sumscope's search does not sample.`);

  const search = searchOf(context);
  const { maxLength } = search;
  const { words, given } = await prefixOf(context, frame);
  const write = (forcedFirst = search.forcedFirst): Promise<{ ids: number[]; slots: number[] }> =>
    context.models.summarizer.generate(
      framed(frame, idsOf(source)),
      { ...search, forcedFirst, given },
      context.meter("summary"),
      context.keepsSource,
    );
  let { ids, slots } = await write();
  // The best beam may begin with another language than the likeliest, which the frame has.
  const code = frame.opening.at(-1)!;
  if (unforced.includes(code) && unforced.includes(ids[0]) && ids[0] !== code)
    ({ ids, slots } = await write(code));
  const ended = search.ends.includes(ids.at(-1)!);
  if (1 + ids.length >= maxLength && (!ended || search.forcedLast !== undefined)) {
    context.warn("LENGTH_LIMIT", `the summary ran into the limit of ${maxLength} tokens`);
  }

  const forced = Number(search.forcedFirst !== undefined);
  const [first, end] = [forced + startTokens(context, ids.slice(forced)), ids.length - Number(ended)];
  if (first >= end)
    rejectDocument(context.id, "got an empty summary from the model; --min-length prevents that");
  // The search's predictions are S_full's only if it began as the analysis does.
  const begun = [
    ...(context.models.summarizer.shape.kind === "encoder-decoder" ? [search.start] : []),
    ...ids.slice(0, first),
  ];
  const same = String(begun) === String(frame.opening);
  const decoded = context.tokenizer.decode(ids.slice(first, end));
  return checkedSummary(context, {
    ...(words ? withOpening(context, decoded, words) : decoded),
    slots: same ? slots.slice(first, end) : undefined,
  });
}

/** The summary as it was supplied, if its lines mark headings or a list, which cleaning has run together. */
export function withMarkup({ summary = "", earlier }: PreparedDocument, text: string): { given?: string } {
  const given = earlier?.summary.given ?? summary;
  if (!given.includes("\n") || given === text || clean(given) !== clean(text)) return {};
  const [found, cleaned] = [given, text].map((form) =>
    claimsOf(form)
      .map((claim) => claim.text)
      .join("\n"),
  );
  return found === cleaned ? {} : { given };
}

/** Whether a stored summary is still what the model writes. It is kept either way. */
export function stillGenerated(
  context: Context,
  earlier: SummaryRecord | undefined,
  source: Source,
): boolean {
  if (!earlier?.summary.generated) return false;
  const cause = whyNotGenerated(earlier, context.settings, source);
  if (cause) context.warn("SUMMARY_KEPT", `its summary is kept, and now counts as supplied, since ${cause}`);
  return !cause;
}

/** How many start tokens and codes of languages a model has written of its own accord. They are no decisions. */
function startTokens(context: Context, ids: number[]): number {
  const { bos, languages } = context.checkpoints.summarizer;
  const first = ids.findIndex((id) => id !== bos && !languages?.includes(id));
  return first < 0 ? ids.length : first;
}

function checkedSummary(context: Context, summary: TokenizedSummary): TokenizedSummary {
  const { id, tokenizer, checkpoints } = context;
  const { length } = summary.tokens;
  // LM∅ frames it too.
  const room = Math.min(
    ...distinct(checkpoints).map((model) => model.longestSummary ?? model.shape.positions - 2),
  );
  if (length > room)
    rejectDocument(id, `has a summary of ${length} tokens, but the decoder has room for ${room}`);
  const { name, shape } = checkpoints.summarizer;
  const foreign = summary.tokens.find((token) => token.id >= shape.vocabulary);
  if (foreign)
    rejectDocument(id, `has the token "${tokenizer.textOf(foreign.id)}", for which ${name} has no embedding`);
  return summary;
}
