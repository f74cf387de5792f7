/** Starts the live page, which `sumscope serve` serves. */
import { render } from "preact";
import "../styles/all.css";
import "../styles/live.css";
import { ConnectionGate } from "./gate.js";

const root = document.getElementById("app")!;
root.replaceChildren();
render(<ConnectionGate />, root);
