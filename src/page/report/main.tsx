/** Starts the page. It runs while the browser is still reading the articles that follow it in the file. */
import { render } from "preact";
import { App } from "./app.js";
import { loadReport } from "./data.js";
import "../styles/all.css";

// In a notebook's `srcdoc` frame, the page's links would lead to the notebook's URL without this base.
if (location.protocol === "about:")
  document.head.append(Object.assign(document.createElement("base"), { href: "about:srcdoc" }));

const root = document.getElementById("app")!;
loadReport().then(
  (report) => {
    root.replaceChildren();
    render(<App {...report} />, root);
  },
  (error) => {
    root.textContent = `This report cannot be read. The file is damaged, or the browser is too old. (${error})`;
  },
);
