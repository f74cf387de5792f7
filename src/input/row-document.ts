/** Makes a document of one row's fields, and notes what a user should know about the choice of them. */
import type { Document } from "../record/document.js";
import type { InputOptions } from "./documents.js";
import * as field from "./fields.js";
import type { FieldsRow } from "./formats/row.js";

export function documentOf(row: FieldsRow, options: InputOptions): Document {
  const { fields } = row;
  const candidates = (role: field.Role, name?: string): string[] =>
    name ? field.namedFields(row, name) : field.usualFields(fields, role);
  const find = (role: field.Role, name?: string, flag = `--${role}-field`): string =>
    field.theField(fields, candidates(role, name), name ? `field "${name}"` : role, flag);

  function textOf(): Pick<Document, "text" | "sentences" | "sources"> {
    const { toCite, textField } = options;
    const listed = toCite && !textField ? candidates("sources", toCite.sourcesField) : [];
    // Beside a text, "sources" may as well be a list of addresses.
    if (toCite?.sourcesField ?? (listed.length > 0 && candidates("text").every(field.isVague)))
      return { sources: sourcesIn(find("sources", toCite!.sourcesField)) };

    const flag = toCite ? "--text-field, or a list of texts with --sources-field" : "--text-field";
    const name = textField
      ? find("text", textField, flag)
      : field.theField(fields, field.textFields(row), "text", flag);
    const text = field.articleIn(fields, name);
    if (listed.length > 0)
      options.onNote?.(
        `Reading the articles from "${name}". To read "${listed[0]}", add --sources-field ${listed[0]}.`,
      );
    if (!textField && !row.unnamed && field.isVague(name))
      options.onNote?.(`Reading the articles from "${name}". --text-field names another field.`);
    if (typeof text === "string") return { text };
    if (!/sentences$/i.test(name))
      options.onNote?.(`Each list in "${name}" is read as the sentences of one document.`);
    if (text.some((sentence) => !/\S/.test(sentence)))
      options.onNote?.(
        `Blank entries of "${name}" are left out, so the sentences after them have lower indices.`,
      );
    return { sentences: text };
  }

  function sourcesIn(name: string): Document["sources"] {
    const sources = field.sourcesIn(fields, name);
    if (sources.length === 1 && sources[0].text === fields[name] && /^[^|\n]+\|/.test(sources[0].text))
      options.onNote?.(
        `Each text in "${name}" is read as one source. If its vertical bars separate passages, write it as a JSON list such as ["One.", "Two."].`,
      );
    return sources;
  }

  function questionOf({ question, questionField }: NonNullable<InputOptions["toCite"]>): string | undefined {
    if (question ?? (!questionField && candidates("question").length === 0)) return question;
    return [field.textIn(fields, find("question", questionField))].flat().join(" ").trim() || undefined;
  }

  function summaryIn(name: string): string {
    const value = field.textIn(fields, name);
    if (typeof value === "string") return value;
    if (value.length > 1)
      options.onNote?.(
        `Each list in "${name}" is joined into one summary, though its items may be separate summaries.`,
      );
    // Each item ends a claim, though it may have no stop.
    return value.join(options.toCite ? "\n\n" : " ");
  }

  const text = textOf();
  for (const name of options.keepFields ?? [])
    if (field.namedFields(row, name).length === 0)
      options.onNote?.(`A row has no field "${name}". It is kept as null wherever it is missing.`);
  const hasId = options.idField ?? candidates("id").length > 0;
  const summary = options.summaryField ? summaryIn(find("summary", options.summaryField)) : options.summary;
  const question = options.toCite && questionOf(options.toCite);
  return {
    id: hasId ? field.idIn(fields, find("id", options.idField)) : undefined,
    ...text,
    ...(summary !== undefined && { summary }),
    ...(question && { question }),
    ...(options.keepFields && {
      fields: Object.fromEntries(options.keepFields.map((name) => [name, field.keptIn(row, name)])),
    }),
  };
}
