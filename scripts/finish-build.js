// What the compiler leaves undone: the command's mode, and the record's JSON Schema.
import { chmod, writeFile } from "node:fs/promises";
import { z } from "zod";
import { recordSchema } from "../dist/record/record.js";

await chmod("dist/cli/main.js", 0o755);

// As an input, the schema allows fields that it does not know, which a later release may add.
const schema = z.toJSONSchema(recordSchema, { io: "input" });
await writeFile("dist/record.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
