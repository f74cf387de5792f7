import test from "ava";
import { tagsOf } from "../../dist/text/tags.js";
import { madeRecord } from "../support/made-records.js";

const tags = (tokens) => tagsOf(madeRecord("a", tokens.split("|"))).join(" ");

test("the pieces of a word share its tag", (t) => {
  t.is(
    tags("Bur|berry| opened| a| new| shop| in| London|."),
    "PROPN PROPN VERB DET ADJ NOUN ADP PROPN PUNCT",
  );
});

test("clitics, blanks and other scripts shift no later tag", (t) => {
  t.is(tags("I|’m| in| Mary|'s| house|\n|and"), "PRON AUX ADP PROPN PART NOUN SPACE CCONJ");
  t.regex(tags(`👩‍🔬| 北京|\u200b| ${"a.".repeat(500)}| in| the| house`), / ADP DET NOUN$/);
});

test("tags do not depend on what was tagged before, however much", (t) => {
  const check = () => t.is(tags("St| Mary|'s| garden"), "PROPN PROPN PART NOUN");
  check();
  tags("At St Mary's, (Mary's).");
  check();
  // Enough different words to have the tagger replaced.
  tags(Array.from({ length: 100_001 }, (_, i) => i).join(" "));
  check();
});
