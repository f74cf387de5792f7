import type { Command } from "commander";
import { SumscopeError } from "../base/errors.js";
import { note, print, terminalStyle } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";
import { positiveInteger, share } from "./values.js";

interface Flags {
  json?: true;
  top: number;
  failAbove?: number;
}

export function reviewCommand(program: Command): void {
  program
    .command("review")
    .description("rank the summaries' names, numbers and other words by the risk that they are unsupported")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .option("--json", "print every span as a line of JSON")
    .option("--top <n>", "how many spans to show without --json", positiveInteger, 10)
    .option("--fail-above <risk>", "exit with 3 if a span's risk is above this", share)
    .action(reviewAll);
}

async function reviewAll(paths: string[], { json, top, failAbove }: Flags): Promise<void> {
  const { review } = await import("../check/review/review.js");
  const { applyGate } = await import("../check/gate.js");
  const shortlist = new (await import("../check/review/shortlist.js")).Shortlist(top);
  const set = await openRuns(paths);
  const totals = { summaries: 0, spans: 0, above: 0, unread: 0 };
  for await (const record of set.records()) {
    const spans = review(record);
    totals.summaries++;
    totals.spans += spans.length;
    totals.above += spans.filter((span) => span.risk > (failAbove ?? 1)).length;
    const { sentences, unchecked } = record.summary;
    if (sentences && unchecked && !applyGate({ sentences, unchecked }, 0).passed) totals.unread++;
    if (totals.above > 0) process.exitCode = 3; // now, in case the reader of the output leaves early
    if (json) for (const span of spans) await print(JSON.stringify(span));
    else shortlist.add(record, spans);
  }
  const { failed, missing } = await warnOfGaps(set);
  if (!json) {
    const { renderReview } = await import("../render/terminal/review.js");
    await print(renderReview(shortlist.result(), { ...set.settings, ...totals }, terminalStyle()));
  }
  if (totals.above > 0) {
    note(`Spans with a risk above ${failAbove}: ${totals.above}.`);
  } else if (failAbove !== undefined && failed + missing + totals.unread > 0) {
    throw new SumscopeError("INVALID_INPUT", "Some summaries went unchecked, so --fail-above cannot pass.");
  }
}
