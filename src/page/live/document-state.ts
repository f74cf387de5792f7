/**
 * The data that the live page has about a document. Each reply answers one request, and this file merges the
 * replies.
 */
import { isProbed } from "../../ablation/findings.js";
import type { EmbeddedDocument } from "../../render/embedded.js";
import type { RunContents } from "../html/contents.js";
import type { View } from "../html/live.js";
import { expandRun, type ReportDocument } from "../report/data.js";
import { unpack } from "../report/packing.js";

export interface DocumentState {
  run: RunContents;
  embedded: EmbeddedDocument;
  summary: ReportDocument;
}

export async function documentStateOf({ run, packed }: View): Promise<DocumentState> {
  return withSummary(run, await unpack(packed));
}

function withSummary(run: RunContents, embedded: EmbeddedDocument): DocumentState {
  return { run, embedded, summary: expandRun(run, 0).summaries[0] };
}

/** Merges two lists. A new item replaces an old item with the same name. */
function mergeByName<Item>(old: Item[], fresh: Item[], nameOf: (item: Item) => string): Item[] {
  return [...new Map([...old, ...fresh].map((item) => [nameOf(item), item])).values()];
}

/** Serializes the summary's tokens and their positions on the map. No later request should change them. */
function mapFingerprint({ summary: { text, points } }: DocumentState): string {
  return JSON.stringify([text, points.map(({ start, end, mode, x, y }) => [start, end, mode, x, y])]);
}

export function mergeDocumentState(old: DocumentState, fresh: DocumentState): DocumentState {
  if (mapFingerprint(old) !== mapFingerprint(fresh))
    throw new Error("The server now has other models or settings. Explain the article again.");

  // Only citations change the words to check.
  const checked = fresh.embedded.cited ? fresh : old;
  // The reply to a request that was sent before the probing may arrive after the probing's reply.
  const probed = isProbed(fresh.embedded.decisions) ? fresh : old;
  const methods = mergeByName(old.run.methods, fresh.run.methods, ({ name }) => name);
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
      methods: mergeByName(old.embedded.methods, fresh.embedded.methods, ({ name }) => name),
      decisions: old.embedded.decisions.map((decision, i) => {
        const { pair = decision.pair, methods } = fresh.embedded.decisions[i];
        const { sentences } = probed.embedded.decisions[i];
        return {
          ...decision,
          sentences,
          pair,
          // A method gives the same scores again, so the curves of its four tests still hold.
          methods: mergeByName(decision.methods, methods, ({ method }) => method).map((scores) => ({
            ...scores,
            curves: scores.curves ?? decision.methods.find(({ method }) => method === scores.method)?.curves,
          })),
        };
      }),
    },
  );
}
