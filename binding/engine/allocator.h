// The allocator behind CPU tensors. Every layer of a pass asks for the same few large blocks. malloc hands
// them back to the system in between, and faulting them in again is slow, so this one keeps them.
#pragma once

#include <cstdint>

namespace sumscope {

void install_allocator();
void release_spare_memory();

// Starts a new measurement of the peak, and returns the bytes now in use.
int64_t reset_peak_bytes();
int64_t peak_bytes();

}  // namespace sumscope
