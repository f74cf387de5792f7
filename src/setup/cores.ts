/** How many cores this process may keep busy. */
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

/** The least of its affinity, its container's quota and Slurm's allocation. Tests give another `root`. */
export function allowedCores(root = "/"): number {
  const { SLURM_CPUS_PER_TASK, SLURM_CPUS_ON_NODE } = process.env;
  const limits = [availableParallelism(), Number(SLURM_CPUS_PER_TASK ?? SLURM_CPUS_ON_NODE), ...quotas(root)];
  // Threads beyond a quota are all stopped for a part of each period, so a fraction of a core gets none.
  return Math.max(1, Math.floor(Math.min(...limits.filter((cores) => cores > 0))));
}

/** In cores, of the process's control group and of each above it. Node reads none of them before version 22. */
function quotas(root: string): number[] {
  function read(...path: string[]): string {
    const file = join(root, ...path);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }
  const memberships = read("proc/self/cgroup").matchAll(/^\d+:(|(?:.*,)?cpu(?:,.*)?):(\/.*)$/gm);
  return [...memberships].flatMap(([, controllers, group]) =>
    group.split("/").map((_, depth, parts) => {
      const folder = join("sys/fs/cgroup", controllers && "cpu", ...parts.slice(0, depth + 1));
      // Version 1 names its controllers, and version 2 does not.
      const [quota, period] = controllers
        ? [read(folder, "cpu.cfs_quota_us"), read(folder, "cpu.cfs_period_us")]
        : read(folder, "cpu.max").split(" ");
      return Number(quota) / Number(period);
    }),
  );
}
