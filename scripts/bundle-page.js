// Bundles the report's page and the live one, each into one script and one style sheet.
import { build } from "esbuild";

await build({
  entryPoints: { main: "src/page/report/main.tsx", live: "src/page/live/main.tsx" },
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome123", "firefox125", "safari17.5"],
  banner: {
    js: "/* sumscope (MIT). Includes Preact (MIT, Jason Miller), eventsource-parser (MIT, Espen Hovlandsdal), jsdiff (BSD-3-Clause, Kevin Decker), Observable Plot (ISC, Observable, Inc.) and D3 (ISC, Mike Bostock). */",
  },
  logLevel: "warning",
});
