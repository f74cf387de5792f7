/** The document's figures for a paper, as files to save. */
import type { ComponentChildren, JSX } from "preact";

/** `name` has the parts of the file's name. */
export function SaveButton(props: {
  name: (string | number)[];
  draw: () => string;
  children: ComponentChildren;
}): JSX.Element {
  function save(): void {
    const href = URL.createObjectURL(new Blob([props.draw()], { type: "image/svg+xml" }));
    const download = `${props.name.join("-").replaceAll(" ", "-")}.svg`;
    Object.assign(document.createElement("a"), { href, download }).click();
    URL.revokeObjectURL(href);
  }
  return <button onClick={save}>{props.children}</button>;
}
