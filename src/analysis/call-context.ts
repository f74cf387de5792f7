import type { JudgeContext } from "../check/judge.js";
import type { Judge } from "../checkpoints/judge.js";
import type { Call } from "../engine/call.js";
import { Meter } from "../engine/meter.js";
import type { Model } from "../engine/model.js";
import type { Costs } from "../record/record.js";
import type { Observers, Warning } from "./options.js";

export interface CallSetup {
  id: string;
  call: Call;
  observers: Pick<Observers, "onProgress" | "onWarning" | "onSummary">;
  /** The warnings about models and devices that the runtime has already given. */
  givenWarnings: Set<Warning["code"]>;
}

/** Reports one document's progress, warnings and costs, whichever models the work needs. */
export class CallContext {
  readonly id: string;
  readonly costs: Costs = {};

  constructor(private readonly setup: CallSetup) {
    this.id = setup.id;
  }

  /** Begins a stage. */
  meter(stage: string): Meter {
    const { id, call, observers } = this.setup;
    const { onProgress } = observers;
    const meter = new Meter(
      stage,
      call,
      onProgress && ((done, total) => onProgress({ id, stage, done, total })),
    );
    this.costs[stage] = meter.cost;
    return meter;
  }

  /** Begins the stage in which this judge checks the summary. */
  judgeContext(judge: Judge, model: Model): JudgeContext {
    const onUncalibrated = (message: string): void => this.warnOnce("UNCALIBRATED", message);
    return { judge, model, meter: this.meter("citations"), onUncalibrated };
  }

  announce(summary: string): void {
    this.setup.observers.onSummary?.(this.id, summary);
  }

  warn(code: Warning["code"], message: string): void {
    const { id, observers } = this.setup;
    observers.onWarning?.({ id, code, message: `Document "${id}": ${message}.` });
  }

  /** Gives a warning about a model or a device, which does not depend on the document. */
  warnOnce(code: Warning["code"], message: string): void {
    const { id, observers, givenWarnings } = this.setup;
    if (!observers.onWarning || givenWarnings.has(code)) return;
    givenWarnings.add(code);
    observers.onWarning({ id, code, message });
  }
}
