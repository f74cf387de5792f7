/** What the page knows of a document. Each reply holds one answer, and they are put together here. */
import { isProbed } from "../../ablation/findings.js";
import type { RunContents } from "../html/contents.js";
import type { EmbeddedDocument } from "../../render/embedded.js";
import type { View } from "../html/live.js";
import { inflate, type ReportDocument } from "../report/data.js";
import { unpack } from "../report/packing.js";

export interface Shown {
  run: RunContents;
  embedded: EmbeddedDocument;
  summary: ReportDocument;
}

export async function shownOf({ run, packed }: View): Promise<Shown> {
  return withSummary(run, await unpack(packed));
}

function withSummary(run: RunContents, embedded: EmbeddedDocument): Shown {
  return { run, embedded, summary: inflate(run, 0).summaries[0] };
}

/** A fresh item takes the place of an old one of its name. */
function joined<Item>(old: Item[], fresh: Item[], nameOf: (item: Item) => string): Item[] {
  return [...new Map([...old, ...fresh].map((item) => [nameOf(item), item])).values()];
}

/** The summary's tokens and their places on the map, which no later question changes. */
function mapOf({ summary: { text, points } }: Shown): string {
  return JSON.stringify([text, points.map(({ start, end, mode, x, y }) => [start, end, mode, x, y])]);
}

export function mergeShown(old: Shown, fresh: Shown): Shown {
  if (mapOf(old) !== mapOf(fresh))
    throw new Error("The server now has other models or settings. Explain the article again.");

  // Only citations change the words to check.
  const checked = fresh.embedded.cited ? fresh : old;
  // The answer to a question that was asked before the probing may arrive after it.
  const probed = isProbed(fresh.embedded.decisions) ? fresh : old;
  const methods = joined(old.run.methods, fresh.run.methods, ({ name }) => name);
  const { settings } = old.run;
  return withSummary(
    {
      ...checked.run,
      outlines: probed.run.outlines,
      statistics: probed.run.statistics,
      methods,
      settings: {
        ...fresh.run.settings,
        ...settings,
        probing: isProbed(probed.embedded.decisions) ? undefined : false,
        methods: methods.map(({ name }) => name),
        decisions: "all",
        fusion: settings.fusion || fresh.run.settings.fusion,
      },
    },
    {
      ...checked.embedded,
      methods: joined(old.embedded.methods, fresh.embedded.methods, ({ name }) => name),
      decisions: old.embedded.decisions.map((decision, i) => {
        const { pair = decision.pair, methods } = fresh.embedded.decisions[i];
        const { sentences } = probed.embedded.decisions[i];
        return {
          ...decision,
          sentences,
          pair,
          methods: joined(decision.methods, methods, ({ method }) => method),
        };
      }),
    },
  );
}
