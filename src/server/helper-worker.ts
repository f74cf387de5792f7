import type { Outcome } from "./helper.js";
import * as tasks from "./helper-tasks.js";
import { Refusal } from "./refusal.js";

export default async function ({
  name,
  args,
}: {
  name: keyof typeof tasks;
  args: unknown[];
}): Promise<Outcome> {
  try {
    return { result: await (tasks[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    const { code, message } = Refusal.of(error);
    return { code, message };
  }
}
