/** Starts the page. It runs while the browser is still reading the articles that follow it in the file. */
import { render } from "preact";
import { App } from "./app.js";
import { loadRuns } from "./data.js";
import "./styles/all.css";

const root = document.getElementById("app")!;
loadRuns().then(
  (runs) => {
    root.replaceChildren();
    render(<App runs={runs} />, root);
  },
  (error) => {
    root.textContent = `This report cannot be read. The file is damaged, or the browser is too old. (${error})`;
  },
);
