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
import { changesOf, editedText, type EditableSentence, editableSentencesOf } from "./edits.js";
import { ObservableState } from "./observable-state.js";
import type { PageTasks } from "./tasks.js";

const TRIAL = "trial";
/** How long typing must pause before the edit is sent to the model. */
const DEBOUNCE_MS = 150;

export class ArticleSession extends ObservableState implements Requester {
  /** The summary's text, which arrives before the other results. */
  summary?: string;
  shown?: DocumentState;
  pieces: EditableSentence[] = [];
  readonly warnings = new Map<Warning["code"], string>();
  /** The record that is sent with each later request. It has no scores, so that it stays small. */
  #record?: SummaryRecord;
  #answer?: { edited: string } & NonNullable<Trial["answer"]>;

  constructor(
    readonly article: Article,
    private readonly tasks: PageTasks,
    /** Whether to probe the sentences automatically once the evidence is shown. */
    private readonly probes: boolean,
  ) {
    super();
    tasks.dropAll();
    tasks.start("explain", "Explaining", (listeners) => this.#explain(listeners));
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
      const body = { record: this.#record, options: request };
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

  edit(index: number, change: Partial<Pick<EditableSentence, "text" | "on">>): void {
    this.pieces = this.pieces.with(index, { ...this.pieces[index], ...change });
    this.#requestWhatIf({ pause: change.text === undefined ? 0 : DEBOUNCE_MS });
  }

  undo(): void {
    this.pieces = this.pieces.map((piece) => ({ ...piece, text: piece.original, on: true }));
    this.#requestWhatIf({});
  }

  regenerate(): void {
    this.#requestWhatIf({ regenerate: true });
  }

  async #explain(listeners: Listeners): Promise<void> {
    const summary = (event: { summary: string }): void => {
      this.summary = event.summary;
      this.changed();
    };
    const view = await post<View>("live/explain", this.article, {
      ...this.#withWarningListener(listeners),
      summary,
    });
    const shown = await documentStateOf(view);
    listeners.signal.throwIfAborted();
    const { record, sentences } = view.first!;
    [this.shown, this.#record] = [shown, record];
    this.pieces = editableSentencesOf(record.source.text, sentences, record.source.sentences.length);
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
      const body = { record: this.#record, options: { edited, regenerate } };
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
