/** Which format a file has, by its name. And what to do with a file in one that is not read. */
import { extname } from "node:path";

const EXTENSIONS = {
  text: [".txt"],
  lines: [],
  json: [".jsonl", ".ndjson", ".json"],
  jsonl: [],
  csv: [".csv"],
  tsv: [".tsv", ".tab"],
  parquet: [".parquet", ".pq"],
  story: [".story"],
  xsum: [".summary"],
  fairseq: [".source", ".src"],
} satisfies Record<string, string[]>;

export type Format = keyof typeof EXTENSIONS;
export const FORMATS = Object.keys(EXTENSIONS) as Format[];

/** By the extension of a file of fairseq's articles, that of their summaries. */
const TARGETS: Record<string, string | undefined> = { ".source": ".target", ".src": ".tgt" };

const UNREAD = {
  "It is a spreadsheet. Save it as CSV.": [".xlsx", ".xls", ".ods"],
  "It is a formatted document. Save it as plain text.": [
    ".docx",
    ".doc",
    ".odt",
    ".pdf",
    ".rtf",
    ".html",
    ".htm",
  ],
  "It is compressed, and only gzip is read. Unpack it first.": [
    ".zst",
    ".bz2",
    ".xz",
    ".zip",
    ".tar",
    ".tgz",
  ],
  "It is an Arrow file. Save it as Parquet, with Dataset.to_parquet.": [".arrow", ".feather"],
  "It holds summaries. Give the file of articles beside it, with --summary-field target.": [
    ".target",
    ".tgt",
  ],
};

/** In lower case, and looking through `.gz`. */
function extensionOf(path: string): string {
  return extname(path.replace(/\.gz$/i, "")).toLowerCase();
}

export function formatOf(path: string): Format | undefined {
  const extension = extensionOf(path);
  return FORMATS.find((format) => (EXTENSIONS[format] as string[]).includes(extension));
}

export function isTarget(path: string): boolean {
  return Object.values(TARGETS).includes(extensionOf(path));
}

/** The file with the summaries of a file of fairseq's articles. */
export function targetOf(path: string): string | undefined {
  const target = TARGETS[extensionOf(path)];
  return target && path.replace(/\.\w+?(?=(?:\.gz)?$)/i, target);
}

export function whyUnread(path: string): string | undefined {
  return Object.entries(UNREAD).find(([, extensions]) => extensions.includes(extensionOf(path)))?.[0];
}
