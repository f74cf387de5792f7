/** A checkpoint's chat template, around one message of the user's. */
import type { TokenizerSettings } from "./tokenizer.js";

/** Stands for the source while the template runs, so that no article's text passes through it. */
const SOURCE = "\ue000source\ue001";

/** Some templates print today's date. A result must not depend on the day, so it is always Llama 3.1's default. */
const DATE: Partial<Record<string, string>> = {
  "%d": "26",
  "%b": "Jul",
  "%B": "July",
  "%m": "07",
  "%Y": "2024",
};
const pinnedDate = (format: string): string => format.replace(/%\w/g, (field) => DATE[field] ?? "00");

/** The whole prompt on the two sides of the source, up to where the answer begins. */
export async function aroundSource(
  { chatTemplate, roles }: TokenizerSettings & { chatTemplate: string },
  before: string,
  after: string,
): Promise<[before: string, after: string]> {
  const { Template } = await import("@huggingface/jinja");
  const rendered = new Template(chatTemplate.replaceAll("strftime_now", "pinnedDate")).render({
    ...roles,
    messages: [{ role: "user", content: before + SOURCE + after }],
    add_generation_prompt: true,
    // Or a reasoning model's "summary" would be its notes.
    enable_thinking: false,
    pinnedDate,
  });
  const sides = rendered.split(SOURCE);
  if (sides.length !== 2) throw new Error(`it prints the user's message ${sides.length - 1} times`);
  return [sides[0], sides[1]];
}
