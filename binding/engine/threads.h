// How many threads compute on a CPU.
#pragma once

#include <chrono>
#include <optional>

namespace sumscope {

// A product is done when its slowest thread is, so a thread that shares its core with another program slows
// them all. This keeps to the cores that other programs leave free.
class Threads {
 public:
  // Sets up the calling thread. A `fixed` number is kept whatever else runs. With 0, there is a thread for
  // each physical core, up to `allowed`.
  Threads(int fixed, int allowed);

  int most() const { return most_; }

  // Call between layers. It looks at the cores a few times a second.
  void adapt();

 private:
  // The seconds for which other programs have run on this process's cores, up to some moment.
  struct Load {
    std::chrono::steady_clock::time_point time;
    double seconds;
    int cores;
  };
  // Only Linux tells.
  static std::optional<Load> load_of_others();

  int most_;
  std::optional<Load> last_;  // none if the number never changes
};

}  // namespace sumscope
