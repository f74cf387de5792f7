/** What a vocabulary's entries read as. Bytes are held one in each character of a string. */
import type { Token } from "../record/record.js";

// A byte-level vocabulary spells each byte as a visible character: itself if it is one, else the next from U+0100 up.
const HIDDEN_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

// One character of UTF-8, or as much of one as there is.
const CHARACTER = /[\xc2-\xdf][\x80-\xbf]?|[\xe0-\xef][\x80-\xbf]{0,2}|[\xf0-\xf4][\x80-\xbf]{0,3}|[^]/g;

export const bytesOfText = (text: string): string => Buffer.from(text).toString("latin1");
export const textOfBytes = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

export function bytesOfByteLevel(spelling: string): string {
  return spelling.replace(/[\u0100-\u0143]/g, (mark) =>
    String.fromCharCode(HIDDEN_BYTES[mark.charCodeAt(0) - 0x100]),
  );
}

/** SentencePiece writes a space as ▁, and a byte that it has no piece for as <0x0A>. PEGASUS's line break is <n>. */
export function bytesOfSentencePiece(spelling: string): string {
  if (spelling === "<n>") return "\n";
  const byte = /^<0x([0-9A-F]{2})>$/.exec(spelling)?.[1];
  return byte ? String.fromCharCode(parseInt(byte, 16)) : bytesOfText(spelling.replaceAll("▁", " "));
}

/** The text that the tokens' bytes spell, and each one's place in it. A piece of a character has its whole span. */
export function spell(ids: readonly number[], pieces: readonly string[]): { text: string; tokens: Token[] } {
  const starts: number[] = [];
  const ends: number[] = [];
  let text = "";
  for (const bytes of pieces.join("").match(CHARACTER) ?? []) {
    const start = text.length;
    text += bytes < "\x80" ? bytes : textOfBytes(bytes);
    for (let i = 0; i < bytes.length; i++) {
      starts.push(start);
      ends.push(text.length);
    }
  }

  let byte = 0;
  const tokens = ids.map((id, i) => {
    const start = starts[byte] ?? text.length;
    byte += pieces[i].length;
    return { id, start, end: pieces[i] ? ends[byte - 1] : start };
  });
  return { text, tokens };
}
