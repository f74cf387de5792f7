/**
 * The state of one article on the live page, and the requests about it. The server keeps no state between
 * requests.
 */
import { isProbed } from "../../ablation/findings.js";
import type { Warning } from "../../analysis/options.js";
import type { WhatIf } from "../../analysis/what-if.js";
import type { SummaryRecord } from "../../record/record.js";
import type { Trial } from "../../render/embedded.js";
import type { Article, View } from "../html/live.js";
import { type Requester, EVERY_WORD, PROBING, type AnalysisRequest } from "../report/document/asking.js";
import { type Listeners, post } from "./client.js";
import { mergeDocumentState, type DocumentState, documentStateOf } from "./document-state.js";
import {
  changesOf,
  editedText,
  type EditableSentence,
  editableSentencesOf,
  isSameSentence,
} from "./edits.js";
import { ObservableState } from "./observable-state.js";
import type { PageTasks } from "./tasks.js";

const [EXPLAIN, TRIAL] = ["explain", "trial"];
/** How long typing must pause before the edit is sent to the model. */
const DEBOUNCE_MS = 150;

export class ArticleSession extends ObservableState implements Requester {
  /** The summary's text, which arrives before the other results. */
  summary?: string;
  shown?: DocumentState;
  readonly warnings = new Map<Warning["code"], string>();
  /** The record that is sent with each later request. It has no scores, so that it stays small. */
  #record?: SummaryRecord;
  #sentences: EditableSentence[] = [];
  #edits: EditableSentence[] = [];
  #answer?: { edited: string } & NonNullable<Trial["answer"]>;

  constructor(
    readonly article: Article,
    private readonly tasks: PageTasks,
    /** Whether to probe the sentences automatically once the evidence is shown. */
    private readonly probes: boolean,
  ) {
    super();
    this.resume();
  }

  get isExplaining(): boolean {
    return this.tasks.isRunning(EXPLAIN);
  }

  /** Starts the first explanation, unless it is running or done. */
  resume(): void {
    if (!this.shown && !this.isExplaining)
      this.tasks.start(EXPLAIN, "Explaining", (listeners) => this.#explain(listeners));
  }

  /** The article's sentences, with the reader's edits. */
  get pieces(): EditableSentence[] {
    return this.#sentences.map(
      (sentence) => this.#edits.find((edit) => isSameSentence(edit, sentence)) ?? sentence,
    );
  }

  /** The edits that were made under another model, to sentences that this model does not have. */
  get strayEdits(): EditableSentence[] {
    return this.#edits.filter((edit) => !this.#sentences.some((sentence) => isSameSentence(edit, sentence)));
  }

  get edited(): string {
    return editedText(this.#record!.source.text, this.pieces);
  }

  /** While a request is pending, the previous answer stays in view, so that the summary does not flicker. */
  get trial(): Trial | undefined {
    const changes = changesOf(this.pieces);
    if (changes.length === 0) return undefined;
    const outdated = this.#answer?.edited !== this.edited;
    if (outdated && !this.tasks.isRunning(TRIAL)) return { changes };
    return { changes, answer: this.#answer, outdated };
  }

  ask(request: AnalysisRequest): void {
    this.tasks.start(JSON.stringify(request), this.#labelOf(request), async (listeners) => {
      const body = { record: this.#record, options: { ...this.#summaryOptions, ...request } };
      const view = await post<View>("live/explain", body, this.#withWarningListener(listeners));
      const fresh = await documentStateOf(view);
      listeners.signal.throwIfAborted();
      this.shown = mergeDocumentState(this.shown!, fresh);
      if (view.probes) this.#keepProbes(view.probes);
      else if (request === EVERY_WORD) this.#probeLast();
      this.changed();
    });
  }

  awaits(request: AnalysisRequest): boolean {
    return this.tasks.isRunning(JSON.stringify(request));
  }

  /** Takes the reader's edits, and asks what they do as soon as the article is explained. */
  applyEdits(edits: EditableSentence[]): void {
    if (edits === this.#edits) return;
    const isTyping = edits.some(({ text, on }) => on && !this.#edits.some((old) => old.text === text));
    this.#edits = edits;
    if (this.#record) this.#requestWhatIf({ pause: isTyping ? DEBOUNCE_MS : 0 });
  }

  retryEdits(): void {
    this.#requestWhatIf({});
  }

  regenerate(): void {
    this.#requestWhatIf({ regenerate: true });
  }

  /** A supplied summary leaves no use for opening words. */
  get #summaryOptions(): { prefix?: string } {
    const { summary, prefix } = this.article;
    return !summary?.trim() && prefix?.trim() ? { prefix } : {};
  }

  async #explain(listeners: Listeners): Promise<void> {
    const summary = (event: { summary: string }): void => {
      this.summary = event.summary;
      this.changed();
    };
    const { id, text, summary: given } = this.article;
    const body = { id, text, summary: given?.trim() ? given : undefined, options: this.#summaryOptions };
    const view = await post<View>("live/explain", body, {
      ...this.#withWarningListener(listeners),
      summary,
    });
    const shown = await documentStateOf(view);
    listeners.signal.throwIfAborted();
    const { record, sentences } = view.first!;
    [this.shown, this.#record] = [shown, record];
    this.#sentences = editableSentencesOf(record.source.text, sentences, record.source.sentences.length);
    this.#requestWhatIf({});
    this.ask(EVERY_WORD);
    this.changed();
  }

  /** Probing runs last, because it is the slowest stage and neither the modes nor the evidence need it. */
  #probeLast(): void {
    if (this.probes && !isProbed(this.#record!.decisions) && !this.awaits(PROBING)) this.ask(PROBING);
  }

  /**
   * Adds the probing results to the record. Later requests include them, so the server never probes again.
   */
  #keepProbes(probes: NonNullable<View["probes"]>): void {
    this.#record!.decisions.forEach((decision, i) => Object.assign(decision, probes[i]));
    this.tasks.drop(JSON.stringify(PROBING));
  }

  #requestWhatIf({ pause = 0, regenerate = false }): void {
    if (changesOf(this.pieces).length === 0) {
      this.#answer = undefined;
      return this.tasks.drop(TRIAL);
    }
    const { edited } = this;
    const label = regenerate ? "A summary of the changed article" : "What the change does";
    this.tasks.start(TRIAL, label, async (listeners) => {
      await new Promise((resolve) => setTimeout(resolve, pause));
      let note: string | undefined;
      function warning(given: Warning): void {
        if (given.code === "UNCHANGED") note = asSentence(given);
      }
      const body = { record: this.#record, options: { ...this.#summaryOptions, edited, regenerate } };
      const { words, regenerated } = await post<WhatIf>("what-if", body, { ...listeners, warning });
      listeners.signal.throwIfAborted();
      this.#answer = { edited, words, regenerated, note };
    });
  }

  #withWarningListener(listeners: Listeners): Listeners {
    // The page shows truncation and non-convergence elsewhere, so those two warnings are skipped.
    const warning = (given: Warning): void => {
      if (given.code !== "TRUNCATED" && given.code !== "UNCONVERGED")
        this.warnings.set(given.code, asSentence(given));
    };
    return { ...listeners, warning };
  }

  #labelOf({ methods, decisions, evaluate, cite, probing }: AnalysisRequest): string {
    if (probing) return "Sentence probing";
    if (!methods) return cite ? "Citations" : "Pairs of sentences";
    if (!Array.isArray(decisions)) return "Every word's evidence";
    const word = decisions.map((index) => this.#record!.decisions[index].text).join("");
    return `${evaluate ? "The four tests of " : ""}${methods[0]} for “${word.trim()}”`;
  }
}

/** Removes the document's id from a warning, because the live page shows only one document. */
function asSentence({ id, message }: Warning): string {
  const opening = `Document "${id}": `;
  if (!message.startsWith(opening)) return message;
  return message[opening.length].toUpperCase() + message.slice(opening.length + 1);
}
