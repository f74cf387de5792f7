import { isBaseline } from "../../attribution/word-scores.js";
import { refuse } from "../../errors.js";
import type { SummaryRecord } from "../../record.js";
import { bySentence, evidenceOf } from "../html/evidence.js";
import { heatMap, modeFigure } from "./text.js";

export interface FigureOptions {
  /** Draw this decision's heat map. Without it, the figure is the summary coloured by mode. */
  decision?: number;
  /** Default: the first that scored it, baselines aside. With none, each sentence is lit by its gain in P_sent. */
  method?: string;
}

/** One record's figure, as SVG. */
export function drawFigure(record: SummaryRecord, { decision, method }: FigureOptions = {}): string {
  const { id, summary, decisions } = record;
  if (decision === undefined) {
    if (method !== undefined) refuse('Option "method" needs a decision.');
    return modeFigure(summary.text, decisions);
  }
  const { start, text: token } =
    decisions[decision] ??
    refuse(`"${id}" has no decision ${decision}. It has 0 to ${decisions.length - 1}.`);
  const evidence = evidenceOf(record, []);
  const { methods } = evidence.decisions[decision];
  const scored = methods.find((one) =>
    method === undefined ? !isBaseline(one.method) : one.method === method,
  );
  if (method !== undefined && !scored) {
    const others = [...decisions.keys()].filter((i) => decisions[i].attribution?.[method]);
    refuse(
      `Decision ${decision} of "${id}" has no scores by ${method}. ${others.length > 0 ? `These have: ${others.join(", ")}.` : "No decision has."}`,
    );
  }
  const { scores, method: name } = scored ?? bySentence(evidence, evidence.decisions[decision]);
  return heatMap(evidence.words, scores, { before: summary.text.slice(0, start), token, method: name });
}
