/** Everything that the reader has typed, with its history. No step loses any of it, and it survives a reload. */
import type { Article } from "../html/live.js";
import { tabStorage } from "../report/storage.js";
import type { EditableSentence } from "./edits.js";
import { ObservableState } from "./observable-state.js";

export interface Work {
  /** The input form's contents. */
  draft: Article;
  /** The input as it was when the reader last pressed Explain. */
  explained?: Article;
  /** The sentences of that article which the reader has changed or switched off. */
  edits: EditableSentence[];
}

export const BLANK: Article = { id: "article", text: "" };
const MAX_STORED_STEPS = 50;

/** Whether a box's text was changed by typing in it, and not by pasting over it or by deleting much of it. */
export function isTyping(old: string, fresh: string): boolean {
  const keepsAnEnd = fresh.startsWith(old.slice(0, 20)) || fresh.endsWith(old.slice(-20));
  return keepsAnEnd && fresh.length >= old.length - 20;
}

interface Stored {
  steps: Work[];
  at: number;
}

export class WorkHistory extends ObservableState {
  #steps: Work[];
  #at: number;
  /** The text box that made the latest step. More typing in it continues that step. */
  #typingIn?: string;

  constructor() {
    super();
    const stored = JSON.parse(tabStorage?.getItem("work") ?? "null") as Stored | null;
    this.#steps = stored?.steps ?? [{ draft: BLANK, edits: [] }];
    this.#at = stored?.at ?? 0;
  }

  get current(): Work {
    return this.#steps[this.#at];
  }

  canMove(by: -1 | 1): boolean {
    return this.#at + by in this.#steps;
  }

  /** Undoes or redoes one step. */
  move(by: -1 | 1): void {
    if (!this.canMove(by)) return;
    this.#at += by;
    this.#typingIn = undefined;
    this.#store();
  }

  change(changes: Partial<Work>, typingIn?: string): void {
    const { current } = this;
    // Steps that were undone are kept too, because they may hold typed text.
    if (this.canMove(1)) this.#steps.push(current);
    if (typingIn !== undefined && typingIn === this.#typingIn) this.#steps.pop();
    this.#at = this.#steps.push({ ...current, ...changes }) - 1;
    this.#typingIn = typingIn;
    this.#store();
  }

  /** The tab's storage is small, so the steps that are furthest from the current one give way first. */
  #store(): void {
    for (let reach = MAX_STORED_STEPS; reach >= 1; reach >>= 1) {
      const first = Math.max(0, this.#at - reach + 1);
      const stored: Stored = { steps: this.#steps.slice(first, this.#at + reach), at: this.#at - first };
      try {
        tabStorage?.setItem("work", JSON.stringify(stored));
        break;
      } catch {
        continue;
      }
    }
    this.changed();
  }
}
