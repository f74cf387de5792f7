import { open } from "../../dist/index.js";
import { DEVICE, TINY } from "./tiny.js";

/** A scope on the tiny models, closed when the test ends. */
export async function openTiny(t, options = {}) {
  const scope = await open({ ...TINY, ...DEVICE, ...options });
  t.teardown(() => scope.close());
  return scope;
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Runs `look` on the subject that a method would get, and returns what it does. */
export async function withSubject(scope, document, options, look) {
  let result;
  const attribute = async (subject) => {
    result = await look(subject);
    return subject.decisions.map(() => subject.source.tokens.map(() => 0));
  };
  await scope.explain(document, { decisions: "all", ...options, methods: [{ name: "look", attribute }] });
  return result;
}
