/**
 * Helpers for the figures that consist of text. They use a monospace font, so they can be laid out without a
 * browser.
 */
import { printable } from "../../text/printable.js";

export const escapeXml = (text: string): string =>
  printable(text).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Rounds a coordinate to one decimal, because further digits make no visible difference. */
export const at = (value: number): number => Number(value.toFixed(1));

/**
 * Wraps elements in a black-on-white SVG document. A page can restyle it through `color` and the class
 * `paper`.
 */
export function svgFile(width: number, height: number, fontSize: number, elements: string[]): string {
  const [w, h] = [width, height].map(Math.ceil);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${w}" height="${h}" viewBox="0 0 ${w} ${h}" color="black" fill="currentColor" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="${fontSize}">
<rect class="paper" width="100%" height="100%" fill="white"/>
${elements.join("\n")}
</svg>
`;
}
