/** Saves files from the page, such as a document's figures for a paper. */
import type { ComponentChildren, JSX } from "preact";

export function download(name: string, parts: string[], type: string): void {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: name.replaceAll(" ", "-") }).click();
  URL.revokeObjectURL(href);
}

/** `name` holds the parts of the file name, which are joined with hyphens. */
export function SaveButton(props: {
  name: (string | number)[];
  draw: () => string;
  children: ComponentChildren;
}): JSX.Element {
  const save = (): void => download(`${props.name.join("-")}.svg`, [props.draw()], "image/svg+xml");
  return <button onClick={save}>{props.children}</button>;
}
