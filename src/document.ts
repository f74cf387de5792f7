/** An article to explain. Give either `text` or `sentences`. */
export interface Document {
  id?: string;
  text?: string;
  /** The text, already split. */
  sentences?: string[];
  /** The summary to explain. Without one, the model writes its own. */
  summary?: string;
}

/** Some 200 times what BART can read, so only a file that is no article reaches it. */
export const MAX_DOCUMENT_CHARACTERS = 1_000_000;
