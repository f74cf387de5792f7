/** How many cores, and how much memory, this process may use. Tests give another `root` of the file system. */
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";

/** The least of its affinity, its container's quota and Slurm's allocation. */
export function allowedCores(root = "/"): number {
  const { SLURM_CPUS_PER_TASK, SLURM_CPUS_ON_NODE } = process.env;
  const quotas = controlGroups(root, "cpu").map(({ version, read }) => {
    const [quota, period] =
      version === 1 ? [read("cpu.cfs_quota_us"), read("cpu.cfs_period_us")] : read("cpu.max").split(" ");
    return Number(quota) / Number(period);
  });
  const limits = [availableParallelism(), Number(SLURM_CPUS_PER_TASK ?? SLURM_CPUS_ON_NODE), ...quotas];
  // Threads beyond a quota are all stopped for a part of each period, so a fraction of a core gets none.
  return Math.max(1, Math.floor(Math.min(...limits.filter((cores) => cores > 0))));
}

/** In bytes. Slurm's --mem limits a group above the process's own, where Node does not look. */
export function allowedMemory(root = "/"): number {
  const limits = controlGroups(root, "memory").map(({ version, read }) =>
    Number(read(version === 1 ? "memory.limit_in_bytes" : "memory.max")),
  );
  return Math.min(totalmem(), ...[process.constrainedMemory(), ...limits].filter((bytes) => bytes > 0));
}

interface ControlGroup {
  version: 1 | 2;
  /** A file of the group, or "" if it has none of that name. */
  read: (name: string) => string;
}

/** The process's control group for one controller, and each group above it. Only Linux has any. */
function controlGroups(root: string, controller: "cpu" | "memory"): ControlGroup[] {
  function read(...path: string[]): string {
    const file = join(root, ...path);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }
  const memberships = [...read("proc/self/cgroup").matchAll(/^\d+:([^:]*):(\/.*)$/gm)];
  // Version 1 names its controllers, and version 2 does not.
  return memberships
    .filter(([, names]) => names === "" || names.split(",").includes(controller))
    .flatMap(([, names, group]) =>
      group.split("/").map((_, depth, parts) => ({
        version: names ? 1 : 2,
        read: (name) => read("sys/fs/cgroup", names && controller, ...parts.slice(0, depth + 1), name),
      })),
    );
}
