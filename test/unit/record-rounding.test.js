import test from "ava";
import fc from "fast-check";
import { rounded } from "../../dist/record/rounding.js";

test("a model's number keeps six significant digits", (t) => {
  const property = fc.property(fc.float({ noNaN: true, noDefaultInfinity: true }), (value) => {
    t.is(rounded(value) + 0, Number(value.toPrecision(6)) + 0);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
