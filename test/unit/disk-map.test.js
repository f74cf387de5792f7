import test from "ava";
import fc from "fast-check";
import { DiskMap } from "../../dist/store/disk-map.js";

test("agrees with a Map, also when keys share their buckets", async (t) => {
  const key = fc.string({ unit: fc.constantFrom("a", "é", "\ud800", "\ud801"), maxLength: 2 });
  const property = fc.asyncProperty(
    fc.array(fc.tuple(key, key, fc.string()), { size: "medium" }),
    async (steps) => {
      const [disk, memory] = [await DiskMap.create(3), new Map()];
      for (const [asked, set, value] of steps) {
        t.is(await disk.get(asked), memory.get(asked));
        await disk.set(set, value);
        memory.set(set, value);
      }
      await disk[Symbol.asyncDispose]();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 20 });
});
