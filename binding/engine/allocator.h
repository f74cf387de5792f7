// The allocator behind CPU tensors. Every layer of a pass asks for the same few large blocks. malloc hands
// them back to the system in between, and faulting them in again is slow, so this one keeps them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sumscope {

// Memory straight from the system, in huge pages where it has them. Null if there is none left.
void* map_block(size_t bytes);
void unmap_block(void* block, size_t bytes);

void install_allocator();
void release_spare_memory();

// Starts a new measurement of the peak, and returns the bytes now in use.
int64_t reset_peak_bytes();
int64_t peak_bytes();

}  // namespace sumscope
