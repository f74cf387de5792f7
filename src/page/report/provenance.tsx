/** Lists the models and settings that produced the page's results. */
import type { JSX } from "preact";
import type { Settings } from "../../record/record.js";
import type { ReportRun } from "./data.js";

const MODEL_ROLES: Record<string, string> = {
  model: "Summarizer",
  lm: "Language model",
  other: "Other summarizer",
  tokenizer: "Tokenizer",
  judge: "Judge",
};

/** Returns each setting's value as text, keyed by a readable name. */
export function describeSettings(settings: Settings): Map<string, string> {
  const rows = Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]): [string, string] => {
      if (key in MODEL_ROLES) {
        const { name, revision } = value as Settings["model"];
        return [MODEL_ROLES[key], `${name} (${revision.slice(0, 10)})`];
      }
      const name = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
      return [name[0].toUpperCase() + name.slice(1), settingText(value)];
    });
  return new Map(rows);
}

function settingText(value: Settings[keyof Settings]): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join(", ") || "none";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function ProvenancePanel({ run }: { run: ReportRun }): JSX.Element {
  return (
    <footer>
      <h2>Models and settings</h2>
      <dl class="settings">
        {Array.from(describeSettings(run.settings), ([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <p class="muted">
        The method is that of Xu and Durrett, “Dissecting Generation Modes for Abstractive Summarization
        Models via Ablation and Attribution”, ACL 2021.
      </p>
    </footer>
  );
}
