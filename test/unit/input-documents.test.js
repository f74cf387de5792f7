import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import test from "ava";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { readDocuments } from "../../dist/input/documents.js";
import { linesOf, decodeText } from "../../dist/files/bytes.js";
import { piecesWithPlainNumbers } from "../../dist/files/odd-numbers.js";
import { readTexts } from "../../dist/input/texts.js";
import { scratch } from "../support/scratch.js";

const DOCUMENTS = [
  { id: "0", text: 'Seán paid £5, he said. "It was fine; really."', summary: "Seán paid." },
  { id: "1", text: '"Go now," she said. The bridge fell in 2007.', summary: "A bridge fell." },
  { id: "2", text: "Rain is due on Monday. Roads may flood.", summary: "Rain is due." },
];

const quote = (cell) => `"${cell.replaceAll('"', '""')}"`;
const lines = (line) => `${DOCUMENTS.map(line).join("\n")}\n`;
const table = (separator, header = ["id", "article", "highlights"], cell = quote) =>
  `${header.join(separator)}\n${lines((row) => Object.values(row).map(cell).join(separator))}`;
const each = (extension, content) =>
  Object.fromEntries(DOCUMENTS.map((row) => [`data/${row.id}.${extension}`, content(row)]));
const JSONL = lines(({ id, text, summary }) => JSON.stringify({ id, article: text, highlights: summary }));
const OBJECTS = DOCUMENTS.map(({ id, text, summary }) => ({ ID: +id, Document: text, Highlights: summary }));

/** Writes the files, and gives the path of the first, or of its folder. */
function write(t, files) {
  const folder = scratch(t);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, Object.keys(files)[0].split("/")[0]);
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

async function read(t, files, options) {
  const path = write(t, files);
  const [bad, notes] = [[], []];
  const onBadRow = ({ message }) => bad.push(message.replaceAll(`${dirname(path)}/`, ""));
  const documents = await all(
    readDocuments(path, { onBadRow, onNote: (note) => notes.push(note), ...options }),
  );
  return { documents, ids: documents.map(({ id }) => id), bad, notes };
}

const FORMATS = {
  "JSON Lines": { "a.jsonl": JSONL },
  "JSON Lines named .json": { "a.json": JSONL },
  "JSON Lines with no extension": { a: JSONL },
  "a JSON array": { "a.json": JSON.stringify(OBJECTS) },
  "an indented JSON array": { "a.json": JSON.stringify(OBJECTS, null, 2) },
  "objects as jq prints them": { "a.json": OBJECTS.map((row) => JSON.stringify(row, null, 2)).join("\n") },
  CSV: { "a.csv": table(",") },
  "CSV with semicolons": { "a.csv": table(";") },
  "CSV with a space after each comma": { "a.csv": table(", ") },
  "CSV with other capitals": { "A.CSV": table(",", ["Id", " ARTICLE ", "Highlights"]) },
  "CSV under a title": { "a.csv": `Text\n"Exported, 1 May\n,,\n${table(",")},,\n` },
  "CSV files joined with cat": { "a.csv": table(",").replace('\n"2"', '\nid,article,highlights\n"2"') },
  TSV: { "a.tsv": table("\t") },
  "TSV with no quoting": { "a.tsv": table("\t", undefined, (cell) => cell) },
  fairseq: { "a.source": lines(({ text }) => text), "a.target": lines(({ summary }) => summary) },
  "CNN/DM stories": each("story", ({ text, summary }) => `${text}\n\n@highlight\n\n${summary}\n`),
  "XSum summaries": each(
    "summary",
    ({ text, summary }) =>
      `[SN]TITLE[SN]\nA title\n\n[SN]FIRST-SENTENCE[SN]\n${summary}\n\n[SN]RESTBODY[SN]\n${text}\n`,
  ),
};

const SAVINGS = {
  "as it is": (name, text) => [name, text],
  "with a byte order mark and Windows line ends": (name, text) => [
    name,
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
  ],
  "with empty lines around it": (name, text) => [name, `\n\n${text}\n \n`],
  "with carriage returns alone": (name, text) => [name, text.replaceAll("\n", "\r")],
  gzipped: (name, text) => [`${name}.gz`, gzipSync(text)],
};

for (const [format, files] of Object.entries(FORMATS)) {
  test(`${format} gives the same documents however it is saved`, async (t) => {
    for (const [saving, save] of Object.entries(SAVINGS)) {
      const saved = Object.fromEntries(Object.entries(files).map(([name, text]) => save(name, text)));
      const { documents, bad } = await read(t, saved, { summaryField: "highlights" });
      t.deepEqual({ documents, bad }, { documents: DOCUMENTS, bad: [] }, saving);
    }
  });
}

// pyarrow wrote these, in row groups of two and with 64-bit ids.
for (const codec of ["snappy", "zstd"]) {
  test(`Parquet with ${codec} gives the same documents`, async (t) => {
    const path = fileURLToPath(new URL(`../fixtures/formats/pyarrow-${codec}.parquet`, import.meta.url));
    t.deepEqual(await all(readDocuments(path, { summaryField: "highlights" })), DOCUMENTS);
  });
}

test("a folder gives its files in order, by their paths, and keeps their line breaks", async (t) => {
  const { documents } = await read(t, {
    "data/b/x.v2.txt": "Headline\r\n\r\nWrapped\r\nprose.",
    "data/a.txt": "{not JSON}",
    "data/._a.txt": "\0",
    "data/README.md": "About",
    "data/out/run.json": "{}",
    "data/out/records.jsonl": "{}",
  });
  t.deepEqual(documents, [
    { id: "a", text: "{not JSON}" },
    { id: "b/x.v2", text: "Headline\n\nWrapped\nprose." },
  ]);
});

test("a story's highlights end as the data set's do", async (t) => {
  const story = 'One.\n\nTwo.\n\n@highlight\n\nNo stop\n\n@highlight\n\nHe said "no"';
  const { documents } = await read(t, { "a.story": story }, { summaryField: "highlights" });
  t.deepEqual(documents, [{ id: "a", text: "One.\n\nTwo.", summary: 'No stop .\nHe said "no"' }]);
});

test("sentences that are already split stay so, also in a table", async (t) => {
  const expected = [{ id: "0", sentences: ["One", "Two"] }];
  t.deepEqual(
    (await read(t, { "a.jsonl": '{"text": null, "sentences": ["One", "Two"]}' })).documents,
    expected,
  );
  t.deepEqual((await read(t, { "a.csv": `sentences\n${quote('["One", "Two"]')}` })).documents, expected);
});

test("a summary field is used only when named, and mentioned once when it is not", async (t) => {
  const { documents, notes } = await read(t, { "a.jsonl": JSONL });
  t.false(documents.some((document) => "summary" in document));
  t.is(notes.length, 1);
  t.regex(notes[0], /--summary-field highlights/);
  const given = await read(t, { "a.jsonl": JSONL }, { summary: "Mine." });
  t.like(given, { documents: [{ summary: "Mine." }, { summary: "Mine." }], notes: [] });
});

test("a publisher's name in `source` is not taken for the text, and fields can be named", async (t) => {
  const files = { "a.csv": "Key,source,body,note\nk1,BBC,The text.,A note.\n" };
  t.deepEqual((await read(t, files)).documents, [{ id: "0", text: "The text." }]);
  t.deepEqual((await read(t, files, { textField: "NOTE", idField: "key" })).documents, [
    { id: "k1", text: "A note." },
  ]);
});

const jsonl = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const STORY = "The harbour wall gave way on Friday, and engineers expect the repairs to take six weeks. ";

test("whether a vague name holds the articles is settled once for a file", async (t) => {
  for (const [name, short] of [
    ["source", "Recent News"],
    ["src", "The Daily Record and Mail"],
    ["input", "Sum this up:"],
    ["doc", "Kite app terms"],
  ]) {
    const rows = [
      { [name]: short, words: "Too short to tell." },
      { [name]: short, words: STORY },
    ];
    await t.throwsAsync(read(t, { "a.jsonl": jsonl(rows) }), {
      message: new RegExp(`"${name}" and "words" could each be the text`),
    });
  }
  // Once it has held an article, a short text in it is one too.
  const rows = [STORY.repeat(3), "Rain."].map((source) => ({ source, note: STORY }));
  t.like(await read(t, { "a.jsonl": jsonl(rows) }), { documents: [{ id: "0" }, { text: "Rain." }], bad: [] });
});

test("a list in a table's cell is a list, as JSON, Python or NumPy write it", async (t) => {
  const expected = (await read(t, { "a.jsonl": jsonl([{ text: ["It's on.\nNow.", "£5 é."] }]) })).documents;
  for (const cell of [
    String.raw`["It's on.\nNow.", "\u00a35 é."]`,
    String.raw`["It's on.\nNow.", '£5 \xe9.']`,
    String.raw`['It\'s on.\nNow.'` + "\n '£5 é.']",
  ])
    t.deepEqual((await read(t, { "a.csv": `text\n${quote(cell)}\n` })).documents, expected, cell);
  const prose = "[Reuters] It rained. [Ends]";
  t.is((await read(t, { "a.csv": `text\n${prose}\n` })).documents[0].text, prose);
});

test("a list of turns is read a turn to a line, whatever its fields are called", async (t) => {
  for (const [who, what] of [
    ["speaker", "content"],
    ["role", "text"],
    ["from", "value"],
    ["Speaker_ID", "utterance"],
  ]) {
    const dialogue = [
      { [who]: "Chair", [what]: "In\nMay?", at: 3 },
      { [who]: "Clerk", [what]: "Yes.", at: 9 },
    ];
    const { documents } = await read(t, { "a.jsonl": jsonl([{ dialogue }]) });
    t.is(documents[0].text, "Chair: In May?\nClerk: Yes.");
  }
});

test("rows inside one object are named as such, with the way to take them out", async (t) => {
  const keyed = { a1: { text: "One." }, a2: { text: "Two." } };
  for (const [whole, remedy] of [
    [keyed, "jq -c 'to_entries[] | {id: .key} + .value'"],
    [{ test: keyed }, "jq -c '.test | to_entries[] | {id: .key} + .value'"],
    [{ d1: "One.", d2: "Two.", d3: "Three." }, "jq -c 'to_entries[] | {id: .key, text: .value}'"],
    [{ "all rows": Object.values(keyed) }, `jq -c '."all rows"[]'`],
  ]) {
    const { message } = await t.throwsAsync(read(t, { "a.json": JSON.stringify(whole) }));
    t.true(message.includes(remedy), message);
  }
});

test("a row that lacks a field to keep is read, with null and a note", async (t) => {
  const rows = [{ text: "One." }, { text: "Two.", label: 1 }, { text: "Three." }];
  const { documents, bad, notes } = await read(t, { "a.jsonl": jsonl(rows) }, { keepFields: ["label"] });
  t.deepEqual([documents.map(({ fields }) => fields.label), bad, notes.length], [[null, 1, null], [], 1]);
});

test("bad lines are named, and cost no other", async (t) => {
  const rows = [
    '{"text": "cut sho',
    '{"id": "a", "text": "Fine."}',
    "",
    '{"text": " "}',
    '{"text": null}',
    '{"text": 7}',
    "[1]",
    '{"title": "None"}',
    '{"text": "caf\xe9"}',
    '{"id": 1.2e+30, "text": "Fine."}',
    JSON.stringify({ text: "x".repeat(1_000_001) }),
    '{"text": "Fine."}',
  ];
  const { ids, bad } = await read(t, { "a.jsonl": Buffer.from(rows.join("\n"), "latin1") });
  t.deepEqual(ids, ["a", "10"]);
  const reasons = [
    /line 1: .*not JSON/,
    /line 4: .*blank/,
    /line 5: .*blank/,
    /line 6: .*neither text/,
    /line 7: .*not an object/,
    /line 8: .*no text among the fields \("title"\)/,
    /line 9: .*not UTF-8/,
    /line 10: .*15 digits/,
    /line 11: .*limit of 1,000,000 characters/,
  ];
  t.is(bad.length, reasons.length);
  reasons.forEach((reason, i) => t.regex(bad[i], reason));
});

test("bad rows of a table are named by their first line", async (t) => {
  const csv =
    'Title\r\nid,text\r\na,"Two\r\nlines."\r\n\r\nb,One, two\r\nc,\r\nd\r\ne,Fine.\r\nf,"Never closed\r\ng,Lost.\r\n';
  const { documents, bad } = await read(t, { "a.csv": csv });
  t.deepEqual(documents, [
    { id: "a", text: "Two\nlines." },
    { id: "e", text: "Fine." },
  ]);
  t.deepEqual(
    bad.map((message) => /line (\d+)/.exec(message)[1]),
    ["6", "7", "8", "10"],
  );
  t.regex(bad[3], /never closed/);
});

test("a stray quotation mark does not merge two rows in silence", async (t) => {
  const { ids, bad } = await read(t, {
    "a.tsv": 'id\ttext\na\t"It goes on.\nb\tHe said "no" twice.\nc\tFine.\n',
  });
  t.deepEqual(ids, ["c"]);
  t.regex(bad.join(), /joins lines 2 to 3/);
});

const REFUSALS = [
  [
    "two likely texts",
    { "a.csv": "text,article\nOne,Two\n" },
    /"text" and "article" could each be.*--text-field/,
  ],
  ["two columns of one name", { "a.csv": "text,text\nOne,Two\n" }, /Two columns are named "text"/],
  ["no likely text", { "a.jsonl": '{"x": "One"}\n'.repeat(60) }, /line 1: There is no text among.*"x"/],
  [
    "a misspelt field",
    { "a.jsonl": JSONL },
    /no field "hilights".*"highlights"/,
    { summaryField: "hilights" },
  ],
  ["Latin-1 text", { "a.txt": Buffer.from("café au lait", "latin1") }, /not UTF-8/],
  ["a Latin-1 table", { "a.csv": Buffer.from(table(","), "latin1") }, /not UTF-8/],
  ["UTF-16", { "a.jsonl": Buffer.from(`\ufeff${JSONL}`, "utf16le") }, /not UTF-8/],
  ["an array cut short", { "a.json": JSON.stringify(OBJECTS).slice(0, -9) }, /breaks off at item 3/],
  ["a gzip cut short", { "a.jsonl.gz": gzipSync(JSONL).subarray(0, 60) }, /a\.jsonl\.gz: unexpected end/],
  [
    "a Git LFS pointer",
    { "a.parquet": "version https://git-lfs.github.com/spec/v1\n" },
    /a\.parquet: It is a Git LFS pointer/,
  ],
  [
    "too few targets",
    { "a.source": "One.\nTwo.\n", "a.target": "One.\n" },
    /fewer lines/,
    { summaryField: "target" },
  ],
  [
    "too many targets",
    { "a.source": "One.\n", "a.target": "One.\nTwo.\n" },
    /more lines/,
    { summaryField: "target" },
  ],
  ["a header alone", { "a.csv": "id,text\n" }, /no documents/],
  ["a folder with no data", { "data/a.pdf": "" }, /holds no data files/],
];

for (const [name, files, message, options] of REFUSALS) {
  test(`refuses ${name}`, async (t) => {
    await t.throwsAsync(read(t, files, options), { code: "INVALID_INPUT", message });
  });
}

test("the limit applies before the shard, so shards together are the whole", async (t) => {
  const files = { "a.source": "Text.\n".repeat(9) };
  const ids = async (index) => (await read(t, files, { limit: 5, shard: { index, count: 2 } })).ids;
  t.deepEqual(
    [await ids(0), await ids(1)],
    [
      ["0", "2", "4"],
      ["1", "3"],
    ],
  );
  await t.throwsAsync(ids(2), { code: "INVALID_OPTION", message: /count from 0/ });
});

test("a row beyond 64 MB is passed over", async (t) => {
  async function* bytes() {
    for (let i = 0; i < 65; i++) yield Buffer.alloc(2 ** 20, "x");
    yield Buffer.from("\nnext");
  }
  const [long, next] = await all(linesOf(bytes()));
  t.regex(long.problem, /64 MB/);
  t.like(next, { number: 2, text: "next", offset: 65 * 2 ** 20 + 1, ended: false });
});

test("lines and text do not depend on where the chunks are cut", async (t) => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "👩", "\r\n", "\n") });
  const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 7 }), async (body, size) => {
    const bytes = Buffer.from(`${body}\n`);
    async function* chunks() {
      for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
    }
    t.deepEqual(
      (await all(linesOf(chunks()))).map((line) => line.text),
      body.split(/\r?\n/),
    );
    t.is((await all(decodeText(chunks()))).join(""), `${body.replaceAll("\r", "")}\n`);
  });
  await fc.assert(property, { seed: 1 });
});

test("a corpus is read by one field, and plain text by the line", async (t) => {
  const texts = async (files, options) =>
    (await all(readTexts(write(t, files), options))).map(({ text }) => text);
  const summaries = DOCUMENTS.map(({ summary }) => summary);
  t.deepEqual(
    await texts({ "a.jsonl": JSONL }),
    DOCUMENTS.map(({ text }) => text),
  );
  t.deepEqual(await texts({ "a.csv": table(";") }, { prefer: "summary" }), summaries);
  t.deepEqual(await texts(FORMATS.fairseq, { field: "target" }), summaries);
  t.deepEqual(await texts({ "a.txt": "One\n\nTwo\n" }, { field: "highlights" }), ["One", "Two"]);
  t.deepEqual(await texts({ "data/a.txt": "One\nTwo" }), ["One\nTwo"]);
});

test("first rows that lack a corpus's field are bad rows, and never choose another field for the rest", async (t) => {
  for (const [prefer, other] of [
    ["text", "summary"],
    ["summary", "text"],
  ]) {
    const bad = [];
    const textsAfter = async (lacking) => {
      const rows = [
        ...Array(lacking).fill({ [other]: "Other." }),
        { [prefer]: "Wanted.", [other]: "Other." },
      ];
      const path = write(t, { "a.jsonl": rows.map((row) => JSON.stringify(row)).join("\n") });
      return (await all(readTexts(path, { prefer, onBadRow: (error) => bad.push(error) }))).map(
        ({ text }) => text,
      );
    };
    t.deepEqual([await textsAfter(1), bad.length], [["Wanted."], 1]);
    t.deepEqual([await textsAfter(20), bad.length], [["Wanted."], 21]);
    await t.throwsAsync(textsAfter(60), { message: /line 61.*first 50 rows lack.*--corpus-field/ });
  }
});

test("a file that is plainly not text is not explained as text, unless --format says so", async (t) => {
  for (const [content, remedy] of [
    [JSONL, /--format json/],
    [table("\t"), /--format tsv/],
    ["<!DOCTYPE html><p>It rained.</p>", /markup/],
  ]) {
    const { documents, bad } = await read(t, { "a.txt": content });
    t.deepEqual(documents, []);
    t.regex(bad[0], remedy);
    t.deepEqual((await read(t, { "a.txt": content }, { format: "text" })).ids, ["a"]);
  }
  for (const [format, content] of Object.entries({
    jsonl: JSONL,
    tsv: table("\t"),
    lines: lines(({ text }) => text),
  })) {
    const { documents } = await read(t, { "a.txt": content }, { format });
    t.deepEqual(
      documents,
      DOCUMENTS.map(({ id, text }) => ({ id, text })),
      format,
    );
  }
});

test("a file that cannot be read is refused by its real cause", async (t) => {
  for (const [name, content, message] of [
    ["a.xlsx", "PK", /spreadsheet.*CSV/],
    ["a.pdf", "%PDF", /plain text/],
    ["a.jsonl.zst", "(", /Unpack/],
    ["a.arrow", "ARROW1", /to_parquet/],
    ["a.parquet", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", /git lfs pull/],
    ["a.json", '{"text":{"0":"One.","1":"Two."}}', /orient="records"/],
    ["a.json", '{"data":[{"text":"One."}]}', /inside "data"/],
    ["a.json", '[\n"One.",\n"Two."\n]', /bare string/],
    ["a.jsonl", '{"doc":{"text":"One."}}', /"doc.text"/],
  ])
    await t.throwsAsync(read(t, { [name]: content }), { code: "INVALID_INPUT", message });
});

test("a folder's other files are counted and named", async (t) => {
  const files = {
    "data/a.txt": "It rained.",
    "data/b.xml": "",
    "data/c": "",
    "data/dataset_info.json": '{"splits":1}',
  };
  const { ids, notes } = await read(t, files);
  t.deepEqual(ids, ["a"]);
  t.regex(notes.join(), /2 of no known format \(b.xml, c\)/);
  await t.throwsAsync(read(t, { "data/part-0": "It rained." }), { message: /part-0.*--format/ });
  t.deepEqual((await read(t, { "data/part-0": "It rained." }, { format: "text" })).ids, ["part-0"]);
});

test("a vague field is named, and a doubtful one is asked about", async (t) => {
  const article = "The harbour wall gave way on Friday. Engineers expect repairs to take six weeks.";
  const row = (fields) => ({ "a.jsonl": JSON.stringify(fields) });
  await t.throwsAsync(read(t, row({ source: "CNN/DM", source_info: article })), {
    message: /"source" and "source_info".*--text-field/,
  });
  t.regex((await read(t, row({ source: article }))).notes[0], /articles from "source"/);
  t.regex((await read(t, row({ text: ["One.", "Two."] }))).notes[0], /sentences of one document/);
  t.regex((await read(t, row({ sentences: ["One.", " ", "Two."] }))).notes[0], /Blank entries/);
  const nested = await read(t, row({ doc: { text: article } }), { textField: "doc.text" });
  t.is(nested.documents[0].text, article);
});

test("ids and numbers as other programs write them", async (t) => {
  const rows = [
    '{"_id": {"$oid": "65af"}, "text": "One."}',
    '{"_id": {"$oid": "65b0"}, "id": "own", "text": "Two."}',
    '{"id": 1234567890123456789, "score": NaN, "p": 0.12345678901234567, "text": "NaN, \\" 1234567890123456789"}',
  ];
  const { ids, documents } = await read(t, { "a.jsonl": rows.join("\n") });
  t.deepEqual(ids, ["65af", "own", "1234567890123456789"]);
  t.is(documents[2].text, 'NaN, " 1234567890123456789');
});

test("quotation marks that pair up across rows are mentioned", async (t) => {
  const { notes } = await read(t, {
    "a.tsv": 'id\ttext\na\t"Never again\nb\tIt rained.\nc\tIt ended."\nd\tLast.\n',
  });
  t.regex(notes[0], /one row of lines 2 to 4/);
});

test("a corpus keeps to the field that its first row has", async (t) => {
  const rows = [{ text: "Long.", summary: "Short." }, { text: "Longer." }];
  const said = [];
  const options = {
    prefer: "summary",
    onBadRow: ({ message }) => said.push(message),
    onNote: (note) => said.push(note),
  };
  const textsIn = async (rows) =>
    (
      await all(
        readTexts(write(t, { "a.jsonl": rows.map((row) => JSON.stringify(row)).join("\n") }), options),
      )
    ).map(({ text }) => text);
  t.deepEqual(await textsIn(rows), ["Short."]);
  t.deepEqual(await textsIn(rows.slice(1)), ["Longer."]);
  t.regex(said.join("\n"), /line 2.*\n.*no summary field, so "text" is read/);
});

test("a Parquet column that nobody asked for is not decoded", async (t) => {
  const columnData = [
    { name: "text", data: ["It rained."], type: "STRING" },
    { name: "extra", data: [{ a: 111 }], type: "JSON" },
  ];
  const bytes = Buffer.from(parquetWriteBuffer({ columnData, codec: "UNCOMPRESSED", statistics: false }));
  bytes.write("NaN", bytes.indexOf("111"));
  t.is((await read(t, { "a.pq": bytes })).documents[0].text, "It rained.");
  await t.throwsAsync(read(t, { "a.pq": bytes }, { keepFields: ["extra"] }), { message: /JSON/ });
});

test("NaN and long ids are read in a JSON array, wherever its pieces end", async (t) => {
  const written =
    '[{"id": 1234567890123456789,"p":-Infinity, "text": "NaN, \\" 1234567890123456789 \\\\", "q": [NaN, 0.12345678901234567]}]';
  const meant = {
    id: "1234567890123456789",
    p: null,
    text: 'NaN, " 1234567890123456789 \\',
    q: [null, Number("0.12345678901234567")],
  };
  for (let size = 1; size <= written.length; size++) {
    const pieces = written.match(RegExp(`.{1,${size}}`, "g"));
    t.deepEqual(JSON.parse((await all(piecesWithPlainNumbers(pieces))).join("")), [meant]);
  }
  t.deepEqual((await read(t, { "a.json": written })).documents, [{ id: meant.id, text: meant.text }]);
});

test("a Parquet row group of several batches gives each row once, in order", async (t) => {
  const texts = Array.from({ length: 110_000 }, (_, i) => (i === 50_000 ? "Odd." : `Day ${i}.`));
  const bytes = parquetWriteBuffer({
    columnData: [{ name: "text", data: texts, type: "STRING" }],
    rowGroupSize: 105_000,
    pageSize: 2 ** 16,
  });
  const found = await all(readTexts(write(t, { "a.parquet": Buffer.from(bytes) })));
  t.true(found.length === texts.length && found.every(({ text }, i) => text === texts[i]));
});

const TO_CITE = { toCite: {} };
const SOURCES = [{ text: "It rained." }, { text: "Lee left." }];

for (const [name, content] of Object.entries({
  "ragas.jsonl": JSON.stringify({
    contexts: ["It rained.", "Lee left."],
    answer: "Rain.",
    reference: "Snow.",
  }),
  "own.jsonl": JSON.stringify({ sources: SOURCES, summary: "Rain." }),
  "deepeval.json": JSON.stringify([
    { input: "Why?", retrieval_context: ["It rained.", "Lee left."], actual_output: "Rain." },
  ]),
  "langchain.jsonl": JSON.stringify({
    source_documents: SOURCES.map(({ text }) => ({ page_content: text, metadata: {} })),
    response: "Rain.",
  }),
  "llamaindex.jsonl": JSON.stringify({
    source_nodes: SOURCES.map(({ text }) => ({ node: { id_: "n1", text }, score: 0.8 })),
    response: "Rain.",
  }),
  "table.csv": `Contexts;Answer\r\n${quote('["It rained.", "Lee left."]')};Rain.\r\n`,
  "nested.parquet": Buffer.from(
    parquetWriteBuffer({
      columnData: [
        { name: "retrieved_contexts", data: [["It rained.", "Lee left."]], type: "JSON" },
        { name: "response", data: ["Rain."] },
      ],
    }),
  ),
})) {
  test(`to cite, ${name} gives its sources and its answer`, async (t) => {
    const { documents } = await read(t, { [name]: content }, TO_CITE);
    t.deepEqual(documents, [{ id: "0", sources: SOURCES, summary: "Rain." }]);
  });
}

test("to cite, a row must say which is its summary", async (t) => {
  for (const [files, message] of [
    [
      { "a.csv": "ID,Article,Automatic Summary\n1,It rained.,Rain.\n" },
      /no summary to check.*"Automatic Summary".*--summary-field/,
    ],
    [
      { "a.jsonl": '{"text": "It rained.", "summary": "Rain.", "answer": "Snow."}' },
      /"answer" and "summary" could each be/,
    ],
    ...["generated_answer", "model_output", "LLM Response", "answer_pred"].map((name) => [
      { "a.jsonl": JSON.stringify({ text: "It rained.", answer: "Rain.", [name]: "Snow." }) },
      new RegExp(`"answer" and "${name}" could each be`),
    ]),
    [{ "a.txt": "It rained." }, /--summary\b.*explain --cite/],
    [{ "a.jsonl": '{"hits": ["It rained."], "answer": "Rain."}' }, /"hits".*--sources-field/],
    [{ "a.jsonl": '{"contexts": [{"url": "a"}], "answer": "Rain."}' }, /Item 0 of "contexts"/],
  ])
    await t.throwsAsync(read(t, files, TO_CITE), { code: "INVALID_INPUT", message });
});

test("to cite, a row keeps its question and its sources' ids and titles", async (t) => {
  const sources = [{ id: "a", title: "Weather", text: "It rained." }];
  for (const [name, toCite] of [
    ["question", {}],
    ["query", {}],
    ["user_input", {}],
    ["asked", { questionField: "asked" }],
  ]) {
    const row = { [name]: "Why?", sources, answer: "Rain.", gold_answer: "Snow." };
    const { documents } = await read(t, { "a.jsonl": JSON.stringify(row) }, { toCite });
    t.deepEqual(documents, [{ id: "0", sources, summary: "Rain.", question: "Why?" }]);
  }
});

test("to cite, a note says how to give passages that are joined by bars", async (t) => {
  const { notes } = await read(t, { "a.csv": "contexts,answer\nIt rained.|Lee left.,Rain.\n" }, TO_CITE);
  t.regex(notes.join(), /one source.*JSON list/);
});

test("to cite, each item of a summary's list ends a claim, and a note says that they were joined", async (t) => {
  const row = { text: "It rained.", target: ["Rain fell", "Lee left."] };
  const { documents, notes } = await read(t, { "a.jsonl": JSON.stringify(row) }, TO_CITE);
  t.is(documents[0].summary, "Rain fell\n\nLee left.");
  t.regex(notes.join(), /list in "target" is joined/);
});

test("prose that begins and ends with brackets is no list, but a damaged list is still named", async (t) => {
  const rowOf = (text) => ({ "a.jsonl": JSON.stringify({ text }) });
  for (const text of [
    '["Hello" is a song.] It charted. [Source: "BBC"]',
    '["Hello" is a song by "Adele"]',
    "['Tis the season] It's here [citation: 'BBC']",
    "[[Leeds]] beat [[York]]",
  ])
    t.is((await read(t, rowOf(text))).documents[0]?.text, text);
  t.deepEqual((await read(t, rowOf('["One [1].", "Two]."]'))).documents[0].sentences, ["One [1].", "Two]."]);
  t.deepEqual((await read(t, rowOf("['One.', nan, 'Two.']"))).documents, []);
});
