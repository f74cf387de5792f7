/** Which passages the models read beside a claim. Their length is bounded by the claim's, so the work is linear. */
import type { Match, Passages } from "../passages.js";

/** The most characters of evidence: so many times the claim's, within these bounds. */
const ROOM = { close: { times: 4.5, least: 300, most: 900 }, wide: { times: 7, least: 450, most: 1200 } };
const MOST_COVERING = 4;
/** A passage joins the cover if it adds this share of what the first one gave. */
const LEAST_GAIN = 0.08;

export interface Evidence {
  /** The few passages that cover the claim's words, the best first. */
  close: number[];
  /** The same with their context, for a second look: a claim may rest on a pronoun, or on other words. */
  wide: number[];
}

export function evidenceFor(claim: string, matches: Match[], passages: Passages): Evidence {
  const cover = coverOf(matches);
  const [best = 0] = cover;
  const runnersUp = matches.slice(0, 6).map(({ passage }) => passage);

  function within({ times, least, most }: typeof ROOM.close, wanted: number[]): number[] {
    let room = Math.min(most, Math.max(least, times * claim.length));
    return [...new Set(wanted)].filter((passage, rank) => {
      const length = passages.all[passage] && passages.textOf(passage).length;
      if (rank > 0 && !(length <= room)) return false;
      room -= length;
      return true;
    });
  }
  return {
    close: within(ROOM.close, [best, ...cover]),
    wide: within(ROOM.wide, [best, ...cover.slice(0, 3), best - 1, best + 1, 0, ...runnersUp, ...cover]),
  };
}

/** The best match, then each time the one with the most of what is still missing. */
function coverOf(matches: Match[]): number[] {
  const cover = matches.slice(0, 1);
  const gainOf = ({ shared }: Match, held: Match[]): number =>
    [...shared].reduce(
      (sum, [key, weight]) => sum + (held.some((other) => other.shared.has(key)) ? 0 : weight),
      0,
    );
  while (cover.length > 0 && cover.length < MOST_COVERING) {
    const gains = matches.map((match) => gainOf(match, cover));
    const most = gains.reduce((a, b) => Math.max(a, b));
    if (most < LEAST_GAIN * gainOf(cover[0], [])) break;
    cover.push(matches[gains.indexOf(most)]);
  }
  return cover.map(({ passage }) => passage);
}
