import test from "ava";
import { FollowedDocument } from "../../dist/cli/progress.js";

test("a run's log stays with one document while it advances, and leaves it when it waits behind another", (t) => {
  let seconds = 0;
  const { now } = performance;
  performance.now = () => 1000 * seconds;
  t.teardown(() => (performance.now = now));

  const followed = new FollowedDocument();
  function report(at, id, stage, done) {
    seconds = at;
    followed.update({ id, stage, done, total: 100 });
    return followed.describe(true);
  }
  t.is(report(0, "b", "ablation", 50), "b: ablation 50%");
  t.is(report(1, "a", "occlusion", 1), "b: ablation 50%");
  t.regex(report(4, "b", "ablation", 99), /^b: ablation 99%/);
  t.regex(report(8, "a", "occlusion", 2), /^b: ablation 99%/);
  t.is(report(12, "a", "occlusion", 3), "a: occlusion 3%");
  t.is(report(22, "a", "occlusion", 4), "a: occlusion 4%, about 16 min left");
});
