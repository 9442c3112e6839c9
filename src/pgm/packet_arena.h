// Memory for packets that die in about the order of their birth.
//
// Packets lie end to end in 64 KiB chunks, so a small one costs only its size
// and a burst reaches the kernel as one piece. A chunk is reused once all its
// packets are gone. The arena outlives them.

#ifndef NAKWIN_PGM_PACKET_ARENA_H_
#define NAKWIN_PGM_PACKET_ARENA_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace nakwin::pgm {

class PacketArena {
  struct Chunk;

 public:
  static constexpr std::size_t kChunkSize = std::size_t{64} << 10;

  class Buffer {
   public:
    Buffer(Buffer&& other) noexcept
        : chunk_(std::exchange(other.chunk_, nullptr)),
          offset_(other.offset_),
          size_(other.size_) {}
    Buffer& operator=(Buffer other) noexcept {
      std::swap(chunk_, other.chunk_);
      offset_ = other.offset_;
      size_ = other.size_;
      return *this;
    }
    ~Buffer() {
      if (chunk_ != nullptr) Release(chunk_);
    }

    std::span<std::byte> bytes() const {
      return {chunk_->bytes.data() + offset_, size_};
    }

    // The end of the newest buffer goes back to the arena.
    void Shrink(std::size_t size) {
      if (chunk_->used == offset_ + size_) chunk_->used = offset_ + size;
      size_ = static_cast<std::uint32_t>(size);
    }

   private:
    friend class PacketArena;

    Buffer(Chunk* chunk, std::size_t size)
        : chunk_(chunk),
          offset_(static_cast<std::uint32_t>(chunk->used)),
          size_(static_cast<std::uint32_t>(size)) {
      chunk->used += size;
      ++chunk->references;
    }

    Chunk* chunk_;
    std::uint32_t offset_;
    std::uint32_t size_;
  };

  PacketArena() = default;
  PacketArena(const PacketArena&) = delete;
  PacketArena& operator=(const PacketArena&) = delete;
  ~PacketArena() {
    if (current_ != nullptr) Release(current_);
    ReleaseSpareChunks();
  }

  // At most kChunkSize bytes, not initialised.
  Buffer Allocate(std::size_t size) {
    if (current_ == nullptr || current_->used + size > kChunkSize) NextChunk();
    return {current_, size};
  }

  void ReleaseSpareChunks() {
    while (spare_ != nullptr) delete std::exchange(spare_, spare_->next_spare);
  }

 private:
  struct Chunk {
    PacketArena* arena;
    Chunk* next_spare;
    std::size_t references;  // Buffers, and the arena while it fills the chunk.
    std::size_t used;
    std::array<std::byte, kChunkSize> bytes;
  };

  static void Release(Chunk* chunk) {
    if (--chunk->references == 0) {
      chunk->next_spare = std::exchange(chunk->arena->spare_, chunk);
    }
  }

  void NextChunk() {
    if (current_ != nullptr) Release(std::exchange(current_, nullptr));
    current_ = spare_ != nullptr ? std::exchange(spare_, spare_->next_spare)
                                 : new Chunk;
    current_->arena = this;
    current_->references = 1;
    current_->used = 0;
  }

  Chunk* current_ = nullptr;
  Chunk* spare_ = nullptr;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_PACKET_ARENA_H_
