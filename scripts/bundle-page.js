// Bundles the report's page into the one script and one style sheet that every report embeds.
import { build } from "esbuild";

await build({
  entryPoints: ["src/report/page/main.tsx"],
  outdir: "dist/report/page",
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome123", "firefox125", "safari17.5"],
  banner: {
    js: "/* sumscope (MIT). Includes Preact (MIT, Jason Miller), Observable Plot (ISC, Observable, Inc.) and D3 (ISC, Mike Bostock). */",
  },
  logLevel: "warning",
});
