import { MODES, type Settings } from "../../record/record.js";
import type { BiasCase, Guess } from "../../studies/cases.js";
import type { Rate, ModeStatistics } from "../../studies/modes.js";
import { KNOWN, standInNote, tokenName, UNCONVERGED_NOTE, unprobedNote } from "../wording.js";
import { formatCount, fixed, percent, formatRange, type Table, withToken } from "./table.js";

const TOP_TAGS = 3;
const UNKNOWN_CELLS = ["n/a", "n/a", "n/a"];

/**
 * Builds the paper's Table 2, the statistics of its sections 3.1 and 6, and its Table 3 for PT and for FT.
 */
export function modeTables(statistics: ModeStatistics, settings: Settings): Table[] {
  const { PT, FT } = statistics.cases;
  const caveat = standInNote(settings);
  return [
    regionTable(statistics, caveat),
    quartileTable(statistics),
    rateTable(statistics),
    caseTable(`PT cases. ${KNOWN.PT}`, PT),
    caseTable(`FT cases. ${KNOWN.FT}`, FT),
  ];
}

function regionTable({ regions, decisions, documents }: ModeStatistics, caveat: string): Table {
  return {
    title: `Regions of the map: ${formatCount(decisions, "decision")} of ${formatCount(documents, "document")}`,
    head: ["region", "decisions", "share", "95% interval", "top parts of speech"],
    align: "lrrrl",
    rows: Object.entries(regions).map(([name, region]) => {
      const tags = region.tags.slice(0, TOP_TAGS).map(({ tag, share }) => `${tag} ${percent(share)}`);
      return [
        name,
        formatCount(region.count),
        percent(region.share),
        name === "ALL" ? "" : formatRange(region.interval, percent),
        tags.join(", "),
      ];
    }),
    notes: [caveat],
  };
}

function quartileTable(statistics: ModeStatistics): Table {
  const { all, ctx } = statistics.quartiles;
  const note = unprobedNote(statistics);
  const unknown = (name: string): string[][] => (statistics.hard ? [] : [[name, ...UNKNOWN_CELLS]]);
  return {
    title: "Quartiles of max P_sent, the token's probability given the best single sentence",
    head: ["decisions", "first", "second", "third"],
    align: "lrrr",
    rows: Object.entries({ all, CTX: ctx }).flatMap(([name, values]) =>
      values ? [[name, ...values.map((value) => fixed(value))]] : unknown(name),
    ),
    ...(note && { notes: [note] }),
  };
}

function rateTable({ hard, unprobed, fusion, agreement, unconverged }: ModeStatistics): Table {
  const rates: Record<string, Rate | undefined | null> = {
    "CTX-Hd, of CTX decisions": hard?.ofCtx,
    "CTX-Hd, of all decisions": hard?.ofAll,
    "fused, of CTX-Hd decisions": fusion?.ofHard,
    "fused, of all decisions": fusion?.ofAll,
    "S∅ and S∅X have the same top token": agreement,
    ...Object.fromEntries(
      Object.entries(unconverged).map(([method, rate]) => [`unconverged integrals, of ${method}`, rate]),
    ),
  };
  const notes = [];
  if (unprobed > 0)
    notes.push(
      hard ? "CTX-Hd is counted among the probed decisions only." : "CTX-Hd needs sentence probing.",
    );
  if (!fusion) notes.push("The fusion rate needs a run with --fusion.");
  if (agreement) {
    notes.push(
      "The agreement is the check of the paper's Appendix A only if S∅X was fine-tuned on empty sources.",
    );
  }
  if (Object.values(unconverged).some((rate) => rate.count > 0)) notes.push(UNCONVERGED_NOTE);
  return {
    title: "Rates",
    head: ["", "count", "of", "share"],
    align: "lrrr",
    rows: [
      ...(hard ? [] : [["CTX-Hd", ...UNKNOWN_CELLS]]),
      ...Object.entries(rates).flatMap(([name, rate]) =>
        rate ? [[name, formatCount(rate.count), formatCount(rate.of), percent(rate.share)]] : [],
      ),
    ],
    notes,
  };
}

function caseTable(title: string, cases: BiasCase[]): Table {
  const models = ["LM∅", "S∅", ...(cases.at(0)?.top.other ? ["S∅X"] : []), "S_full"];
  const cell = (guess: Guess): string => `${fixed(guess.probability)} ${tokenName(guess)}`;
  return {
    title,
    head: ["prefix [token]", "context", ...models],
    align: "pp".padEnd(2 + models.length, "l"),
    rows: cases.map(({ prefix, target, context, top: { lm, empty, other, full } }) => [
      withToken(prefix, target),
      context ?? "n/a",
      ...[lm, empty, ...(other ? [other] : []), full].map(cell),
    ]),
    origins: cases.map(({ id, decision }) => `document ${id}, decision ${decision}`),
    notes: [
      cases.length > 0
        ? "These are the most confident decisions, one for each bigram, with each model's top token. The S_full column shows the summary's own token."
        : "None has a probability of 0.5.",
    ],
  };
}

/** Builds a table of the modes' shares for each value of a field. */
export function groupTable(field: string, groups: [value: string, statistics: ModeStatistics][]): Table {
  return {
    title: `Regions by ${field}, with 95% intervals`,
    head: [field, "documents", "decisions", ...MODES],
    align: "lrrrrrrr",
    rows: groups.map(([value, { documents, decisions, regions }]) => [
      value,
      formatCount(documents),
      formatCount(decisions),
      ...MODES.map(
        (mode) =>
          `${percent(regions[mode].share)} (${formatRange(regions[mode].interval, (end) => fixed(100 * end, 0))})`,
      ),
    ]),
  };
}
