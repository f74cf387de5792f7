/** Starts the live page, which `sumscope serve` serves. */
import { render } from "preact";
import "../styles/all.css";
import "../styles/live.css";
import { Gate } from "./gate.js";

const root = document.getElementById("app")!;
root.replaceChildren();
render(<Gate />, root);
