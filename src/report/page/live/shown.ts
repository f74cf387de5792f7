/** What the page knows of a document. Each reply holds one answer, and they are put together here. */
import type { RunContents } from "../../html/contents.js";
import type { EmbeddedDocument } from "../../html/embedded.js";
import type { View } from "../../html/live.js";
import { inflate, type Summary } from "../data.js";
import { unpack } from "../packing.js";

export interface Shown {
  run: RunContents;
  embedded: EmbeddedDocument;
  summary: Summary;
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

export function merged(old: Shown, fresh: Shown): Shown {
  if (JSON.stringify(old.run.outlines) !== JSON.stringify(fresh.run.outlines))
    throw new Error("The server now has other models or settings. Explain the article again.");

  // Only citations change the words to check.
  const checked = fresh.embedded.cited ? fresh : old;
  const methods = joined(old.run.methods, fresh.run.methods, ({ name }) => name);
  const { settings } = old.run;
  return withSummary(
    {
      ...checked.run,
      methods,
      settings: {
        ...fresh.run.settings,
        ...settings,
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
        return { ...decision, pair, methods: joined(decision.methods, methods, ({ method }) => method) };
      }),
    },
  );
}
