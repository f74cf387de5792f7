/** The document's figures for a paper, as files to save. */
import type { JSX } from "preact";
import { heatMap, modeFigure } from "../../figures/text.js";
import type { Evidence, MethodEvidence } from "../../html/evidence.js";
import type { Point } from "../data.js";

function save(name: string, svg: string): void {
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.svg` }).click();
  URL.revokeObjectURL(href);
}

export function Downloads({
  point,
  evidence,
  scored,
}: {
  point: Point;
  evidence: Evidence;
  scored: MethodEvidence;
}): JSX.Element {
  const { id, text, points } = point.summary;
  const about = {
    before: text.slice(0, point.start),
    token: text.slice(point.start, point.end),
    method: scored.method,
  };
  return (
    <p>
      <button onClick={() => save(`${id}-${point.index}`, heatMap(evidence.words, scored.scores, about))}>
        Save this heat map
      </button>{" "}
      <button onClick={() => save(`${id}-modes`, modeFigure(text, points))}>Save the coloured summary</button>
    </p>
  );
}
