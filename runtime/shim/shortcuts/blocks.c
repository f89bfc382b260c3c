/* Frees an allocation, and hands it out again if one of its size is wanted before Python hears. */
#include "table.h"

uint64_t block_at(uintptr_t address) {
  for (int i = 0; i < BLOCKS; i++) {
    const struct block *block = &table->blocks[i];
    if (block->size && address - block->address <= block->size) return UINT64_C(1) << i;
  }
  return 0;
}

/* The bit of the block that starts at `pointer` and is in use, or 0. */
static uint64_t live_block(const void *pointer) {
  const uint64_t bit = block_at((uintptr_t)pointer) & ~table->freed;
  return bit && table->blocks[__builtin_ctzll(bit)].address == (uintptr_t)pointer ? bit : 0;
}

bool shortcut_cudaFree(void *pointer) {
  if (!claim()) return false;
  const uint64_t block = live_block(pointer);
  if (!block) return unclaim(false);
  if (!finish_device()) return false;
  table->freed |= block;
  return unclaim(true);
}

bool shortcut_cudaMalloc(void **pointer, size_t size) {
  if (!pointer || !claim()) return false;
  for (uint64_t rest = table->freed; rest; rest &= rest - 1) {
    const struct block *block = &table->blocks[__builtin_ctzll(rest)];
    if (block->size != size) continue;
    table->freed &= ~(rest & -rest);
    *pointer = (void *)block->address;
    return unclaim(true);
  }
  return unclaim(false);
}
