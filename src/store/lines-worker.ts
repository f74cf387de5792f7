/** Turns records into the bytes of their lines, off the main thread. One with scores has tens of thousands of numbers. */
import { Tinypool } from "tinypool";

export default function toLines(values: unknown[]): unknown {
  return Tinypool.move(
    new TextEncoder().encode(values.map((value) => `${JSON.stringify(value)}\n`).join("")),
  );
}
