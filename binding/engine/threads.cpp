#include "engine/threads.h"

#include <ATen/Parallel.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>

namespace sumscope {
namespace {

// Linux counts in hundredths of a second, so a shorter look would be mostly rounding.
constexpr std::chrono::milliseconds kBetweenLooks(200);

}  // namespace

Threads::Threads(int fixed, int allowed) {
  at::init_num_threads();
  static const int physical_cores = at::get_num_threads();  // libtorch forgets them once a number is set
  most_ = fixed > 0 ? fixed : std::min(physical_cores, allowed);
  at::set_num_threads(most_);
  if (fixed == 0 && most_ > 1) last_ = load_of_others();
}

void Threads::adapt() {
  if (!last_ || std::chrono::steady_clock::now() - last_->time < kBetweenLooks) return;
  const std::optional<Load> before = std::exchange(last_, load_of_others());
  if (!last_) return;
  const double busy =
      (last_->seconds - before->seconds) / std::chrono::duration<double>(last_->time - before->time).count();
  const int threads = std::clamp<int>(std::lround(last_->cores - busy), 1, most_);
  if (threads != at::get_num_threads()) at::set_num_threads(threads);
}

std::optional<Threads::Load> Threads::load_of_others() {
#ifdef __linux__
  cpu_set_t own;
  std::ifstream counts("/proc/stat");
  if (sched_getaffinity(0, sizeof own, &own) != 0 || !counts) return {};
  // Programs that are nicer than this one give way to it.
  const bool nice_counts = getpriority(PRIO_PROCESS, 0) > 0;
  double ticks = 0;
  std::string line;
  std::getline(counts, line);  // the sum of all cores
  for (long core, user, nice, system; std::getline(counts, line);) {
    if (std::sscanf(line.c_str(), "cpu%ld %ld %ld %ld", &core, &user, &nice, &system) < 4) break;
    if (CPU_ISSET(core, &own)) ticks += user + system + (nice_counts ? nice : 0);
  }
  const double own_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return Load{std::chrono::steady_clock::now(), ticks / sysconf(_SC_CLK_TCK) - own_seconds, CPU_COUNT(&own)};
#else
  return {};
#endif
}

}  // namespace sumscope
