/** A checkpoint's chat template, around one message of the user's. */
import type { Template } from "@huggingface/jinja";
import type { Sides } from "./tokenizer.js";

/** These stand for the source and the answer while the template runs, so that no article's text passes through it. */
const [SOURCE, ANSWER] = ["\ue000source\ue001", "\ue000answer\ue001"];

/** Some templates print today's date. A result must not depend on the day, so it is always Llama 3.1's default. */
const DATE: Partial<Record<string, string>> = {
  "%d": "26",
  "%b": "Jul",
  "%B": "July",
  "%m": "07",
  "%Y": "2024",
};
const pinnedDate = (format: string): string => format.replace(/%\w/g, (field) => DATE[field] ?? "00");

/** transformers gives these as none, which a template can tell from undefined. */
const NO_TOOLS = { tools: null, documents: null };

/** A tag that opens a reasoning model's notes, at the very end of a prompt. */
const OPEN_THOUGHT = /([<[])((?:\w+:)?(?:think|thinking|thought|reasoning)[>\]])\s*$/i;

export class ChatTemplate {
  #compiled?: Template;

  private constructor(
    private readonly compile: () => Template,
    private readonly roles: Record<string, string>,
  ) {}

  /** A template that cannot be read fails only when it is used. A language model's never is. */
  static async load(text: string, roles: Record<string, string>): Promise<ChatTemplate> {
    const { Template } = await import("@huggingface/jinja");
    return new ChatTemplate(() => new Template(text.replaceAll("strftime_now", "pinnedDate")), roles);
  }

  /** The whole prompt on the two sides of the source, up to where the answer begins. */
  around({
    before,
    after,
  }: Sides): Sides & { trims: { start: boolean; end: boolean }; conventions: string[] } {
    const message = before + SOURCE + after;
    const rendered = this.#render([message]);
    const sides = rendered.split(SOURCE);
    if (sides.length !== 2) throw new Error(`it prints the user's message ${sides.length - 1} times`);

    // Or a reasoning model's "summary" would be its notes. This is the empty block that Qwen3's template writes.
    const closed = sides[1].replace(OPEN_THOUGHT, "$1$2\n\n$1/$2\n\n");
    const conventions = closed === sides[1] ? [] : ["closed-think"];
    if (this.#tryRender([message], {}) !== rendered) conventions.push("no-tools");
    const trims = {
      start: this.#render([`${before}\n${SOURCE}${after}`]) === rendered,
      end: this.#render([`${before}${SOURCE}\n${after}`]) === rendered,
    };
    return { before: sides[0], after: closed, trims, conventions };
  }

  /** What it writes after an answer, less any blank space. It starts with the token that ends a turn. */
  afterAnswer(): string {
    return this.#tryRender(["Hello.", ANSWER, "Thanks."])?.split(ANSWER)[1]?.trimStart() ?? "";
  }

  #render(turns: string[], variables: object = NO_TOOLS): string {
    return (this.#compiled ??= this.compile()).render({
      ...this.roles,
      ...variables,
      messages: turns.map((content, turn) => ({ role: turn % 2 ? "assistant" : "user", content })),
      add_generation_prompt: true,
      enable_thinking: false,
      pinnedDate,
    });
  }

  #tryRender(turns: string[], variables?: object): string | undefined {
    try {
      return this.#render(turns, variables);
    } catch {
      return undefined;
    }
  }
}
