import type { Method } from "./method.js";

/** What is lost when a token is masked. A pass for each source token, however long the summary. */
export const occlusion: Method = {
  name: "occlusion",
  attribute: (subject) => subject.occlude([...subject.source.tokens.keys()]),
};
