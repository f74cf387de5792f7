/** The shapes that a source of an answer may have. Files, the library and the service all read them here. */
import { z } from "zod";

type SourceObject = { id?: string | number; title?: string } & (
  { text: string } | { page_content: string } | { pageContent: string }
);

/** A text, or an object that has one. Other fields, such as `url` and `score`, are allowed and unused. */
export type GivenSource = string | SourceObject | (SourceObject & Record<string, unknown>);

export interface NamedText {
  id?: string;
  title?: string;
  text: string;
}

const SHAPES = 'a text, or an object with "text", "page_content" or "pageContent"';
const text = z.string(SHAPES).nullish();

export const sourceSchema = z
  .union(
    [
      z.string(),
      z.looseObject({
        id: z
          .union([z.string(), z.number()])
          .nullish()
          .describe("By default, its place in the list, counted from 0"),
        title: z.string().nullish().describe("The judge reads it as the source's heading"),
        text,
        page_content: text,
        pageContent: text,
      }),
    ],
    SHAPES,
  )
  .transform((source, context): NamedText => {
    if (typeof source === "string") return { text: source };
    const { id, title } = source;
    const own = source.text ?? source.page_content ?? source.pageContent;
    if (own == null)
      context.issues.push({ code: "invalid_type", expected: "string", message: SHAPES, input: source });
    return { ...(id != null && { id: String(id) }), ...(title && { title }), text: own ?? "" };
  });
