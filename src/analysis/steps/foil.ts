/**
 * Sets a foil against the chosen words. The two are compared up to the token at which they part: shared tokens
 * cancel, that one is contrasted, and the word's later pieces count plainly. So a word's scores add up to those of
 * log p(word) less log p(foil so far).
 */
import { idsOf } from "../../ablation/partial.js";
import type { Scorers } from "../../attribution/subject.js";
import { refuse } from "../../base/errors.js";
import type { SummaryRecord } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import { clean } from "../../text/source.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { forgetScores } from "../reuse.js";
import type { Context } from "./context.js";
import { foilPhrasesOf } from "./select.js";

/** Notes each decision's foil in the record, and gives the decisions to explain, which may now be more. */
export async function setFoils(
  context: Context,
  scorers: Scorers,
  record: SummaryRecord,
  selected: number[],
): Promise<number[]> {
  const foils = await foilsFor(context, record, foilPhrasesOf(record, selected));
  if ([...foils.values()].some((id = 0) => id >= scorers.tempered.tempering.vocabulary))
    refuse(`Option "foil" is "${context.settings.foil}", which has a token that the models lack.`);

  const queries = [];
  for (const [index, token] of foils) {
    const decision = record.decisions[index];
    if (decision.foil?.id !== token) forgetScores(decision);
    if (token !== undefined && decision.foil?.probability === undefined)
      queries.push({ decision: index, token });
  }
  if (queries.length > 0) {
    const [ids, meter] = [idsOf(record.source), context.meter("foil")];
    const [own, tempered] = await Promise.all([
      scorers.own.ask(ids, queries, meter),
      scorers.tempered.ask(ids, queries, meter),
    ]);
    queries.forEach(({ decision, token: id }, i) => {
      const [probability, logProbability] = [Math.exp(tempered[i]), own[i]].map(rounded);
      record.decisions[decision].foil = {
        id,
        text: context.tokenizer.textOf(id),
        probability,
        logProbability,
      };
    });
  }
  return [...foils.keys()];
}

/** For each decision to explain, in order, the token to contrast it with. */
async function foilsFor(
  context: Context,
  { decisions }: SummaryRecord,
  phrases: number[][],
): Promise<Map<number, number | undefined>> {
  const { tokenizer } = context;
  const foil = context.settings.foil!;
  const { spaced, glued } = await spellingsOf(foil, tokenizer);
  const foils = new Map<number, number | undefined>();
  const leftOut = new Set<string>();
  for (const [i, phrase] of phrases.entries()) {
    const [first, next] = [phrase[0], phrase.at(-1)! + 1];
    const ids =
      foil.startsWith(" ") || tokenizer.textOf(decisions[first].id).startsWith(" ") ? spaced : glued;
    const parting = ids.findIndex((id, at) => id !== decisions[first + at]?.id);
    // A foil that begins with the whole word, as "Stonemasons" does with "Stone", parts from it at the next token.
    const reachesOn = parting === phrase.length && next < (phrases[i + 1]?.[0] ?? decisions.length);
    const compared = reachesOn ? [...phrase, next] : phrase;
    const used = Math.min(compared.length, parting < 0 ? ids.length : parting + 1);
    compared.forEach((index, at) => foils.set(index, at < used ? ids[at] : undefined));
    if (used < ids.length) leftOut.add(tokenizer.decode(ids.slice(0, used)).text.trim());
  }
  if (leftOut.size > 0)
    context.warn(
      "FOIL_CUT",
      `the foil is several tokens, and is compared only as far as "${[...leftOut][0]}"`,
    );
  return foils;
}

/** The foil's tokens after a space, and with none before them. */
async function spellingsOf(
  foil: string,
  tokenizer: Tokenizer,
): Promise<Record<"spaced" | "glued", number[]>> {
  const text = clean(foil);
  const alone = await tokenizer.encode(text);
  if (alone.length === 0) refuse(`Option "foil" is "${foil}", which has no token that the model reads.`);
  if (!tokenizer.textOf(alone[0]).startsWith(" "))
    return { spaced: await tokenizer.encode(` ${text}`), glued: alone };

  // SentencePiece puts a space before any text. Without one, the foil begins with the longest piece that fits.
  for (let length = text.length; length > 0; length--) {
    const id = tokenizer.idOf(text.slice(0, length));
    if (id !== undefined) return { spaced: alone, glued: [id] };
  }
  return { spaced: alone, glued: alone.slice(1) };
}
