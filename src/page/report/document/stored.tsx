/** Shows one document of a report, and unpacks its article when the document is opened. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { EmbeddedDocument } from "../../../render/embedded.js";
import { loadEmbedded, type ReportDocument } from "../data.js";
import type { Route } from "../route.js";
import { DocumentPicker } from "./picker.js";
import { DocumentView } from "./view.js";

interface Loaded {
  summary: ReportDocument;
  embedded?: EmbeddedDocument;
  damaged?: boolean;
}

export function StoredDocument({ summary, route }: { summary: ReportDocument; route: Route }): JSX.Element {
  const [loaded, setLoaded] = useState<Loaded>();
  useEffect(() => {
    let wanted = true;
    if (summary.embedded) {
      loadEmbedded(summary).then(
        (embedded) => wanted && setLoaded({ summary, embedded }),
        () => wanted && setLoaded({ summary, damaged: true }),
      );
    }
    return () => {
      wanted = false;
    };
  }, [summary]);
  const current: Loaded = loaded?.summary === summary ? loaded : { summary };
  return (
    <>
      <DocumentPicker summary={summary} method={route.method} />
      <DocumentView {...current} trial={current.embedded?.trial} route={route} />
    </>
  );
}
