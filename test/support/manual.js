import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { workplace } from "./workplace.js";

/** Runs a page's programs and commands as they are written, with the tiny models cached under the real ones' names. */
export async function followPage(t, markdown) {
  const place = workplace(t);
  const commands = [...markdown.matchAll(/^```(js|sh)\n([^]*?)^```/gm)].flatMap(([, language, code], i) => {
    if (language === "sh") return code.split("\n").filter((line) => line.startsWith("sumscope "));
    writeFileSync(join(place.cwd, `${i}.mjs`), code);
    return `node ${i}.mjs`;
  });
  t.true(commands.length >= 2);
  for (const command of commands) {
    const { stdout, stderr } = await promisify(exec)(command, { ...place, maxBuffer: 2 ** 26 });
    t.regex(stdout + stderr, /\w/, command);
    t.notRegex(stdout, /undefined|NaN/, command);
  }
}
