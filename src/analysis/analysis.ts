/** One document, from its text to its record. */
import { isDeepStrictEqual } from "node:util";
import { compare, predict, predictByFilling } from "../ablation/configurations.js";
import { addPairs } from "../ablation/fusion.js";
import { idsOf } from "../ablation/partial.js";
import { probeSentences } from "../ablation/probing.js";
import { isHard, modeOf } from "../ablation/regions.js";
import { attributeWith, store } from "../attribution/attribute.js";
import type { Method } from "../attribution/method.js";
import { subjectOf } from "../attribution/subject.js";
import { SumscopeError } from "../errors.js";
import { fourWay } from "../evaluation/four-way.js";
import { Meter } from "../model/meter.js";
import type { Model } from "../model/model.js";
import { Scorer } from "../model/scorer.js";
import {
  type Costs,
  type Decision,
  FORMAT,
  type Settings,
  type Source,
  type SummaryRecord,
} from "../record.js";
import { rounded } from "../rounding.js";
import { clean, readSource } from "../text/source.js";
import type { Tokenizer } from "../text/tokenizer.js";
import { type Intake, reject } from "./intake.js";
import { maskOf, type Roles } from "./models.js";
import type { Observers, Warning } from "./options.js";
import { selectDecisions } from "./selection.js";
import { sameAblation, sameAttribution } from "./settings.js";

interface Summary {
  ids: number[];
  generated: boolean;
  /** S_full's states, where generation has already given them. */
  states?: Float32Array;
}

export class Analysis {
  readonly #costs: Costs = {};
  readonly #tokenizer: Tokenizer;
  readonly #filler: number;

  constructor(
    private readonly models: Roles<Model>,
    private readonly settings: Settings,
    private readonly intake: Intake,
    private readonly observers: Observers & { signal: AbortSignal },
  ) {
    const { checkpoint } = models.summarizer;
    this.#tokenizer = checkpoint.tokenizer;
    this.#filler = maskOf(checkpoint) ?? checkpoint.tokenizer.pad;
  }

  async run(methods: Method[]): Promise<SummaryRecord> {
    const { settings, intake } = this;
    const source = await this.#readSource();
    const summary = await this.#summarize(source);
    const scorer = this.#scorerFor(this.models.summarizer, summary.ids);
    const record: SummaryRecord = {
      format: FORMAT,
      id: intake.id,
      settings,
      source,
      summary: { text: this.#tokenizer.decode(summary.ids).text, generated: summary.generated },
      decisions: this.#earlierDecisions(source, summary) ?? (await this.#ablate(scorer, source, summary)),
    };

    if (settings.fusion) await addPairs(scorer, source, record.decisions, this.#meter("fusion"));
    const selected = methods.length > 0 ? this.#select(record) : [];
    for (const method of methods) await this.#attribute(scorer, record, selected, method);
    if (settings.evaluate) await this.#evaluate(scorer, record, selected);
    this.observers.onCosts?.(intake.id, this.#costs);
    return record;
  }

  async #readSource(): Promise<Source> {
    const { source, total } = await readSource(
      this.intake.source,
      this.#tokenizer,
      this.settings.maxSourceTokens - 2,
    );
    if (source.truncated)
      this.#warn("TRUNCATED", `the model read only the first ${source.tokens.length} of its ${total} tokens`);
    return source;
  }

  async #summarize(source: Source): Promise<Summary> {
    const { id, summary: text, earlier } = this.intake;
    let summary: Summary;
    if (text === undefined) {
      summary = await this.#generate(source);
    } else {
      // Generated ids need not be the ones that their text tokenizes to, so a record's own are kept.
      const stored = earlier?.decisions.map((decision) => decision.id);
      const ids =
        stored && this.#tokenizer.decode(stored).text === text ? stored : await this.#tokenizer.encode(text);
      summary = { ids, generated: earlier?.summary.generated ?? false };
    }

    // LM∅ reads the summary so far, <mask>, <s> and </s>.
    const room = Math.min(...this.#shapes().map(({ positions }) => positions)) - 2;
    const { length } = summary.ids;
    if (length > room) reject(id, `has a summary of ${length} tokens, but the decoder has room for ${room}`);
    if (length === 0) reject(id, "got an empty summary from the model; --min-length prevents that");
    const foreign = summary.ids.find((token) => token >= this.#sharedVocabulary());
    if (foreign !== undefined)
      reject(id, `has the token ${foreign} in its summary, which not all the models know`);
    return summary;
  }

  async #generate(source: Source): Promise<Summary> {
    const { summarizer } = this.models;
    const { search, unsupported, identity } = summarizer.checkpoint;
    if (unsupported.length > 0) {
      const cause = `${identity.name} generates with ${unsupported.join(", ")}, which sumscope does not have`;
      throw new SumscopeError("INVALID_MODEL", `${cause}. Supply the summaries, or remove the setting.`);
    }
    const { beams, minLength, maxLength } = this.settings;
    const { ids, states } = await summarizer.generate(
      summarizer.wrap(idsOf(source)),
      { ...search, beams, minLength, maxLength },
      this.#openingOf(summarizer),
      this.#meter("summary"),
    );
    const frame = 1 + [search.forcedFirst, search.forcedLast].filter((token) => token !== undefined).length;
    if (ids.length + frame >= maxLength)
      this.#warn("LENGTH_LIMIT", `the summary ran into the limit of ${maxLength} tokens`);
    return { ids, generated: true, states };
  }

  /** What a stored record has found, as far as it holds under the present settings. */
  #earlierDecisions(source: Source, summary: Summary): Decision[] | undefined {
    const { earlier } = this.intake;
    if (!earlier || !sameAblation(earlier.settings, this.settings)) return undefined;
    if (!isDeepStrictEqual([earlier.source, earlier.decisions.map(({ id }) => id)], [source, summary.ids]))
      return undefined;
    if (sameAttribution(earlier.settings, this.settings)) return earlier.decisions;
    const scores = [
      "foil",
      "attribution",
      "sentenceAttribution",
      "residual",
      "unconverged",
      "evaluation",
    ] as const;
    for (const decision of earlier.decisions) for (const field of scores) delete decision[field];
    return earlier.decisions;
  }

  async #ablate(scorer: Scorer, source: Source, { ids, states }: Summary): Promise<Decision[]> {
    const { summarizer, other } = this.models;
    const meter = this.#meter("ablation");
    const [full, empty, lm, rival] = await Promise.all([
      states ? { model: summarizer, states } : predict(scorer, idsOf(source), meter),
      predict(scorer, [], meter),
      predictByFilling(this.models.lm, ids, meter),
      other && predict(this.#scorerFor(other, ids), [], meter),
    ]);
    const [comparisons, probes] = await Promise.all([
      compare(scorer, { full, empty, lm, other: rival }, meter),
      probeSentences(scorer, source, [...ids.keys()], this.#meter("probing")),
    ]);

    const { text, tokens } = this.#tokenizer.decode(ids);
    return tokens.map(({ id, start, end }, i) => {
      const mode = modeOf(comparisons[i].distance.lm, comparisons[i].distance.empty);
      const sentences = probes[i].map((logProbability) => rounded(Math.exp(logProbability)));
      return {
        id,
        text: text.slice(start, end),
        start,
        end,
        mode,
        hard: isHard(mode, sentences),
        ...comparisons[i],
        sentences,
      };
    });
  }

  #select(record: SummaryRecord): number[] {
    const selected = selectDecisions(record);
    const { decisions: which, target } = this.settings;
    const { length } = record.decisions;
    const beyond = Array.isArray(which) ? which.filter((index) => index >= length) : [];
    if (beyond.length > 0) {
      this.#warn(
        "NO_DECISIONS",
        `there is no decision ${beyond.join(" or ")}; the summary has 0 to ${length - 1}`,
      );
    } else if (selected.length === 0) {
      const cause =
        target === undefined ? "no token is CTX (try --decisions all)" : `no chosen token spells "${target}"`;
      this.#warn("NO_DECISIONS", `nothing was attributed, since ${cause}`);
    }
    return selected;
  }

  async #attribute(scorer: Scorer, record: SummaryRecord, selected: number[], method: Method): Promise<void> {
    const { id, source, decisions, settings } = record;
    const { name } = method;
    const missing = selected.filter((index) => !Object.hasOwn(decisions[index].attribution ?? {}, name));
    if (missing.length === 0) return;

    const foils = await this.#foilsFor(decisions, missing);
    const study = { id, settings, scorer, foils, filler: this.#filler, meter: this.#meter(name) };
    const results = await attributeWith(method, subjectOf(study, source, missing));
    results.forEach((result, i) => store(decisions[missing[i]], name, result));

    const unconverged = missing.filter((index) => decisions[index].unconverged?.includes(name));
    if (unconverged.length === 0) return;
    const share = `${unconverged.length} of ${missing.length} decisions`;
    this.#warn(
      "UNCONVERGED",
      `${name} has a large completeness residual for ${share}; more --steps may help`,
    );
  }

  /** Notes the foil in each of these decisions. It takes the token's leading space, unless it has its own. */
  async #foilsFor(decisions: Decision[], indices: number[]): Promise<number[] | undefined> {
    const { foil } = this.settings;
    if (foil === undefined) return undefined;
    const [bare, spaced] = await Promise.all(
      ["", " "].map((space) => this.#tokenizer.encode(space + clean(foil))),
    );
    const spellings = decisions.map(({ id }) =>
      foil.startsWith(" ") || this.#tokenizer.textOf(id).startsWith(" ") ? spaced : bare,
    );

    const cut = indices.find((index) => !decisions[index].foil && spellings[index].length > 1);
    for (const index of indices) {
      const [id] = spellings[index];
      decisions[index].foil = { id, text: this.#tokenizer.textOf(id) };
    }
    if (cut !== undefined)
      this.#warn(
        "FOIL_CUT",
        `the foil is several tokens, so its first is used: "${decisions[cut].foil?.text}"`,
      );
    return spellings.map(([id]) => id);
  }

  async #evaluate(scorer: Scorer, { source, decisions }: SummaryRecord, selected: number[]): Promise<void> {
    const [gap] = await this.#tokenizer.encode(",");
    const examiner = { scorer, source, gap, filler: this.#filler, meter: this.#meter("evaluation") };
    const asked = selected.flatMap((index) => {
      const { attribution = {}, evaluation = {} } = decisions[index];
      return Object.keys(attribution)
        .filter((method) => !Object.hasOwn(evaluation, method))
        .map((method) => ({ index, method }));
    });
    const curves = await Promise.all(
      asked.map(({ index, method }) => fourWay(examiner, index, decisions[index], method)),
    );
    asked.forEach(({ index, method }, i) => ((decisions[index].evaluation ??= {})[method] = curves[i]));
  }

  #scorerFor(model: Model, summary: number[]): Scorer {
    const tempering = { temperature: this.settings.temperature, vocabulary: this.#sharedVocabulary() };
    return new Scorer(model, this.#openingOf(model), summary, tempering);
  }

  /** What a summarizer's decoder reads before the summary. */
  #openingOf({ checkpoint: { search } }: Model): number[] {
    if (this.settings.decoderStart === "bare") return [this.#tokenizer.bos];
    return search.forcedFirst === undefined ? [search.start] : [search.start, search.forcedFirst];
  }

  #shapes(): Model["checkpoint"]["shape"][] {
    const { summarizer, lm, other } = this.models;
    return [summarizer, lm, other ?? lm].map(({ checkpoint }) => checkpoint.shape);
  }

  #sharedVocabulary(): number {
    return Math.min(...this.#shapes().map(({ vocabulary }) => vocabulary));
  }

  #meter(stage: string): Meter {
    const { id } = this.intake;
    const { signal, onProgress } = this.observers;
    const meter = new Meter(
      stage,
      signal,
      onProgress && ((done, total) => onProgress({ id, stage, done, total })),
    );
    this.#costs[stage] = meter.cost;
    return meter;
  }

  #warn(code: Warning["code"], message: string): void {
    const { id } = this.intake;
    this.observers.onWarning?.({ id, code, message: `Document "${id}": ${message}.` });
  }
}
