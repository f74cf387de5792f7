/** Hands scripts/bench/peers.py the work that sumscope has done, as ids, so that both sides read the same rows. */
import { execFileSync } from "node:child_process";

/** @import { Checkpoint } from "#src/checkpoints/checkpoint.js" */
/** @import { Scope, SummaryRecord } from "#src/index.js" */
/** @typedef {{ seconds: number, batch?: number, note?: string, generation?: number, values?: number[] }} PeerResult */

/**
 * What LM∅ reads around a summary, as its rows for two tokens show.
 * @param {Checkpoint} summarizer
 * @param {Checkpoint} lm
 */
function languageFrame(summarizer, lm) {
  const written = { ...summarizer, sentenceStarts: [0] };
  const { row, edits: [edit] = [] } = lm.languageRows?.([0, 0], written)[0] ?? {};
  if (!row) throw new Error(`${lm.name} is no language model`);
  return {
    head: [...row.source.subarray(0, edit?.from)],
    tail: [...row.source.subarray(edit?.to)],
    opening: [...row.prefix.subarray(0, row.positions[0] + 1)],
    repeats: row.positions[1] > row.positions[0],
  };
}

/** @type {(python: string, peer: string, scope: Scope, records: SummaryRecord[]) => Promise<PeerResult>} */
export async function askPeer(python, peer, { runtime, device }, records) {
  const { summarizer, lm = summarizer } = runtime.plan().checkpoints;
  const { prompt = "{text}", maxLength } = records[0].settings;
  const task = {
    peer,
    model: summarizer.name,
    lm: lm.name,
    device: device.name,
    dtype: device.dtype,
    threads: device.threads,
    prompt,
    frame: { ...(await summarizer.prompt(prompt).frame()), opening: summarizer.opening },
    language: languageFrame(summarizer, lm),
    filler: summarizer.filler,
    shared: Math.min(...[summarizer, lm].map(({ comparable, shape }) => comparable ?? shape.vocabulary)),
    ends: summarizer.search.ends,
    newTokens: maxLength - 1,
    documents: records.map(({ source, decisions }) => {
      const ids = source.tokens.map(({ id }) => id);
      const sentences = source.sentences.map(({ tokens }) => ids.slice(...tokens));
      return { source: ids, sentences, summary: decisions.map(({ id }) => id) };
    }),
  };
  const output = execFileSync(python, ["-B", "-W", "ignore", "scripts/bench/peers.py"], {
    input: JSON.stringify(task),
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(output.slice(output.trimEnd().lastIndexOf("\n") + 1));
}
