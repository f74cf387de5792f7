/** Builds the data and pages that the server sends, for one record at a time. */
import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { isProbed } from "../../ablation/findings.js";
import type { Input } from "../../analysis/prepare.js";
import { METHOD_NAMES } from "../../attribution/catalogue.js";
import { scoredMethods } from "../../attribution/word-scores.js";
import type { Settings, SummaryRecord } from "../../record/record.js";
import { resplit } from "../../text/source.js";
import { bundleOf, htmlFile } from "./file.js";
import { gather, type Gathered } from "./gather.js";
import type { Article, Start, View } from "./live.js";

const PREVIEW_LENGTH = 80;

export function articleOf(input: Input, index: number): Article {
  const id = String(input.id ?? index);
  if ("decisions" in input) {
    const { generated, given, text } = input.summary;
    return { id, text: input.source.text, summary: generated ? undefined : (given ?? text) };
  }
  return { id, text: input.sentences?.join("\n\n") ?? input.text ?? "", summary: input.summary };
}

export function setupOf(settings: Settings): string {
  return createHash("sha256").update(JSON.stringify(settings)).digest("base64url");
}

export async function startOf(settings: Settings, articles: Article[]): Promise<Start> {
  return {
    settings,
    setup: setupOf(settings),
    methods: METHOD_NAMES,
    articles: articles.map(({ id, text }) => ({ id, opening: text.slice(0, PREVIEW_LENGTH) })),
    bundle: await bundleOf("main"),
  };
}

/**
 * `input` is what the page sent: an article in the first request, and the article's record in later requests.
 */
export async function viewOf(record: SummaryRecord, input: Input): Promise<View> {
  const { contents, packed } = await gatherOne(record);
  const view = { run: contents, packed: packed[0] };
  if (!("decisions" in input))
    return { ...view, first: { record, sentences: resplit(record.source).sentences } };
  if (isProbed(input.decisions) || !isProbed(record.decisions)) return view;
  return { ...view, probes: record.decisions.map(({ sentences, hard }) => ({ sentences, hard })) };
}

export async function pageOf(record: SummaryRecord): Promise<string> {
  const { contents, packed } = await gatherOne(record);
  return textOf(Readable.from(htmlFile({ runs: [contents] }, [packed])));
}

/**
 * Takes the methods from the scores, because a continued record also has scores from earlier calls, which its
 * settings do not name.
 */
function gatherOne(record: SummaryRecord): Promise<Gathered> {
  const settings = { ...record.settings, methods: scoredMethods(record) };
  const run = { name: record.id, settings, records: () => Readable.from([record]) };
  return gather(run, { bytes: Infinity }, () => {});
}
