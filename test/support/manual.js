import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { EXPECTATIONS } from "./manual-expectations.js";
import { workplace } from "./workplace.js";

/**
 * Lists a page's commands and programs. A command's key is its line without the comment, and a program's key is
 * its last call of `console.log`. A command that starts a server is left out, since it would never end.
 */
function examplesIn(markdown) {
  return [...markdown.matchAll(/^```(js|sh)\n([^]*?)^```/gm)].flatMap(([, language, code]) => {
    if (language === "js") return { key: code.match(/console\.log\(.*\)/g)?.at(-1) ?? code, program: code };
    const commands = code.split("\n").filter((line) => /^sumscope (?!serve\b)/.test(line));
    return commands.map((command) => ({ key: command.replace(/ +# .*/, ""), command }));
  });
}

/** Runs a page's examples as they are written, on the tiny models, and checks what each prints and writes. */
export async function followPage(t, markdown) {
  const examples = examplesIn(markdown);
  t.not(examples.length, 0, "The page has no example to run.");
  t.deepEqual(
    examples.map(({ key }) => key).filter((key) => !Object.hasOwn(EXPECTATIONS, key)),
    [],
    "These examples have no expectation. Add each to EXPECTATIONS in test/support/manual-expectations.js.",
  );

  const place = workplace(t);
  const path = (name) => join(place.cwd, name);
  for (const { key, program, command = "node example.mjs" } of examples) {
    // The log is how a failed assertion is traced to its example.
    t.log(key);
    if (program) writeFileSync(path("example.mjs"), program);
    const { stdout, stderr } = await promisify(exec)(command, { ...place, maxBuffer: 2 ** 26 });
    t.notRegex(stdout, /undefined|NaN/);
    for (const check of EXPECTATIONS[key]) await check(t, { stdout, stderr, path });
  }
}
