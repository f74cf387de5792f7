// The documented examples run as they are written, with the tiny models cached under the real ones' names.
import { exec } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { workplace } from "../support/workplace.js";

for (const page of [
  "README.md",
  ...["cite", "commands", "families", "library", "paper", "review"].map((name) => `docs/${name}.md`),
]) {
  test(page, async (t) => {
    const place = workplace(t);
    const blocks = [...readFileSync(page, "utf8").matchAll(/^```(js|sh)\n([^]*?)^```/gm)];
    const commands = blocks.flatMap(([, language, code], i) => {
      if (language === "sh") return code.split("\n").filter((line) => line.startsWith("sumscope "));
      writeFileSync(join(place.cwd, `${i}.mjs`), code);
      return `node ${i}.mjs`;
    });
    t.true(commands.length >= 2);
    for (const command of commands) {
      const { stdout, stderr } = await promisify(exec)(command, place);
      t.regex(stdout + stderr, /\w/, command);
      t.notRegex(stdout, /undefined|NaN/, command);
    }
  });
}
