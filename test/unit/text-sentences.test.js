import test from "ava";
import fc from "fast-check";
import { splitSentences } from "../../dist/text/sentences.js";
import { splitText } from "../../dist/text/source.js";

const split = (text) =>
  splitSentences(text).map(({ start, end }) => text.slice(start, end).replace(/\s+/g, " "));

function wrap(text, width) {
  return text.replace(new RegExp(`(\\S.{0,${width - 1}}|\\S+)(?: |$)`, "g"), "$1\n");
}

const ARTICLE = [
  "The bridge over the River Tweed was closed on Monday after Mr. Smith of Borders Council found a crack.",
  "U.S. officials and Prof. J. R. Hartley of Leeds University had warned of it in Jan. 2019.",
  '"Is it safe?" asked Sen. Ann Lee, who chairs the Joint Committee On Roads And Bridges in the U.S.',
  "The answer was no.",
  "Repairs by Acme Inc. will cost £2.5m, which makes it the No. 1 expense of the year in St. Boswells.",
  '"We will reopen by 9 a.m. Friday."',
  "Nobody believes it!",
];

test("abbreviations, initials and quoted questions end no sentence", (t) => {
  t.deepEqual(split(ARTICLE.join(" ")), ARTICLE);
});

test("a text gives the same sentences at every wrapping width", (t) => {
  for (let width = 20; width <= 140; width++) {
    t.deepEqual(split(wrap(ARTICLE.join(" "), width)), ARTICLE, `width ${width}`);
  }
});

test("a headline is its own sentence, however the text below is laid out and saved", (t) => {
  const headline = "Tweed bridge closed after crack is found";
  for (const body of [ARTICLE.join(" "), ARTICLE.join("\n"), wrap(ARTICLE.join(" "), 72)]) {
    const text = `${headline}\n${body}`;
    const saved = [text, `\ufeff${text}`, text.replaceAll(" ", "\u00a0")];
    for (const lineEnd of ["\r\n", "\r", " \n"]) saved.push(text.replaceAll("\n", lineEnd));
    for (const variant of saved) t.deepEqual(split(variant), [headline, ...ARTICLE]);
  }
});

for (const [name, text, expected] of [
  ["a blank line always breaks", "He met Mr.\n \nand then left", ["He met Mr.", "and then left"]],
  ["a short headline", "Bridge shut\nPolice came.", ["Bridge shut", "Police came."]],
  [
    "a list",
    "Bring these:\n- Boots\n- A map\n1. Go north.",
    ["Bring these:", "- Boots", "- A map", "1. Go north."],
  ],
  [
    "text without capitals",
    "mr. lee left . he came back. why ?",
    ["mr. lee left .", "he came back.", "why ?"],
  ],
  ["a brand in lower case", "Sales fell. iPhone sales rose.", ["Sales fell.", "iPhone sales rose."]],
  ["an ellipsis", "He saw ... Paris. Well... It rained.", ["He saw ... Paris.", "Well...", "It rained."]],
  ["stops within a word", "Try System.Out on example.com。北京", ["Try System.Out on example.com。北京"]],
  ["blank text", " \n\t", []],
]) {
  test(name, (t) => t.deepEqual(split(text), expected));
}

test("spans are ordered and trimmed, and join back to the text", (t) => {
  const piece = fc.constantFrom(
    ...'a The Mr . ? ... " ) 1. U.S. 👩‍🔬'.split(" "),
    " ",
    " ",
    "\n",
    "\r\n",
    "\u00a0",
  );
  const property = fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
    const text = pieces.join("");
    const sentences = split(text);
    t.true(sentences.every((sentence) => sentence !== "" && sentence === sentence.trim()));
    t.is(splitText(text, false).text, text.normalize().trim().replace(/\s+/g, " "));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

for (const [name, joint, sentences] of [
  [
    "turns of a chat",
    "\r\n",
    [
      "Nia: are we still meeting at the station before the concert tonight",
      "Omar: yes but my shift ends late so I may miss the first train out",
      "Nia: ok",
    ],
  ],
  ["footnote marks", " ", ["It was built in 1410.[1]", "It burned down.[2][3]", "The town rebuilt it."]],
  [
    "lost spaces",
    "",
    ["It shut in 2019.", "The owner moved to Leeds.", 'She called it "hard".', "Her son uses Amazon.Com."],
  ],
  ["references", " ", ["We follow ref. [4] and eqs. (2) and (3).", "It needs no tuning."]],
  [
    "Multi-News",
    " ",
    ["It opened. NEWLINE_CHAR NEWLINE_CHAR", "Photo by staff |||||", "Farmers cheered. |||||"],
  ],
  ["Multi-News in lower case", " ", ["photo by staff story_separator_special_tag", "farmers cheered ."]],
]) {
  test(name, (t) => {
    t.deepEqual(split(sentences.join(joint)), sentences);
    const { text, sentences: spans } = splitText(sentences.join(joint), false);
    t.is(text, sentences.join(joint && " "));
    t.deepEqual(
      spans.map(({ start, end }) => text.slice(start, end)),
      sentences,
    );
  });
}

/** A bar marks each end of a sentence, and is not part of the text. */
for (const marked of [
  "It was seen in mice.12| Rats differ.3,4| Dogs do not.5–7| Nor do cats (n = 9).8| It fell by 40%.9| We stop.",
  "It was seen in mice.¹²| Rats differ.³˒⁴| Is it so?⁵| It spread with COVID-19.2| The end came in 2019.14| It held.",
  "It was shown.[1–3]| Smith disagreed.(4)| He called it “odd.”5| Lee et al.6 found more.",
  "It weighs 2.5 Tonnes on Route B.12 North, as Fig.3 Shows for No.1 Court and Python 3.12 The Book.",
  "Why now?|Nobody knows!|Police in Leeds.|Officers told the BBC.|McDonald left.|I stayed.|A man came.|NASA agreed.",
  'He said "go."|Mary left.|"Why?"|"Because."|Tom sighed.|"It is late," he said.',
  "She said “stop.”|Workers left (at noon.)|Prices rose 5%.|“Fine,” said Bo.|It's 'over.'|Éric left.[2]|Rain fell.",
  "Ask Mr.Smith of St.Louis or J.K.Rowling, Ph.D or M.Sc, of the U.S.Army in the U.S.A today.",
  "Use Node.Js, ASP.NET, report.PDF, Console.WriteLine, java.util.List, ann.Lee@x.org or https://x.org/a?Query now.",
  "See Sect. 3, Eqn. (4), Thm. 2, Tbl. 5, Alg. 1, Chap. IV, Suppl. Fig. S1 and App. A.2 for ca. 40 cells at max. ~5 mM.",
  "They ran 5 km.| 12 fell.| He told the BBC.| 30 more came.| She ate a fig.| Then she left.",
]) {
  test(marked, (t) =>
    t.deepEqual(
      split(marked.replaceAll("|", "")),
      marked.split("|").map((sentence) => sentence.trim()),
    ),
  );
}

test("the labels of figures, lettered items and lines that wrap before a date are kept whole", (t) => {
  for (const sentences of [
    ["It rose (Ext. Data Fig. 2).", "See Supp. Table 3 and Fig. b) for more."],
    ["a) One [^1].", "b) Two.[^2]", "(c) Three.", "iv) Four."],
  ])
    t.deepEqual(split(sentences.join(" ")), sentences);
  for (const word of ["on", "until", "since"])
    t.deepEqual(split(`The pier closed ${word}\n14 March. It is old.`), [
      `The pier closed ${word} 14 March.`,
      "It is old.",
    ]);
  t.deepEqual(split("The search goes on\nThe pier is shut."), ["The search goes on", "The pier is shut."]);
});
