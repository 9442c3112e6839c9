#include "openpgm.h"

#include <arpa/inet.h>

#include <array>
#include <cstring>

// OpenPGM's headers use this C keyword, and define it only for GCC.
#define restrict __restrict  // NOLINT(readability-identifier-naming)
#include <pgm/pgm.h>

// The window is internal to OpenPGM: only its static library has these.
extern "C" {
void* pgm_rxw_create(const pgm_tsi_t* tsi, std::uint16_t packet_size,
                     unsigned capacity, unsigned seconds, ssize_t rate,
                     std::uint32_t ack_c_p);
void pgm_rxw_destroy(void* window);
int pgm_rxw_add(void* window, pgm_sk_buff_t* buffer, pgm_time_t now,
                pgm_time_t nak_time);
ssize_t pgm_rxw_readv(void* window, pgm_msgv_t** next, unsigned count);
void pgm_rxw_remove_commit(void* window);
}

namespace nakwin::bench {
namespace {

class OpenPgmWindow {
 public:
  OpenPgmWindow() {
    for (Packet& packet : pool_) {
      pgm_sk_buff_t& buffer = packet.buffer;
      buffer.sock = reinterpret_cast<pgm_sock_t*>(this);  // Only not null.
      buffer.tstamp = 1;
      buffer.tsi = kTsi;
      buffer.len = sizeof packet.message;
      buffer.pgm_header = &packet.header;
      buffer.pgm_data = &packet.data;
      buffer.head = &packet.header;
      buffer.data = &packet.message;
      buffer.tail = buffer.end = &packet.message + 1;
      buffer.truesize = sizeof packet;
      packet.header.pgm_tsdu_length = htons(sizeof packet.message);
      free_.push_back(&packet);
    }
  }
  OpenPgmWindow(const OpenPgmWindow&) = delete;
  ~OpenPgmWindow() { pgm_rxw_destroy(window_); }

  void Add(std::uint32_t seqno) {
    Packet& packet = *free_.back();
    packet.buffer.users = 2;  // So that the window never frees it.
    std::memset(packet.buffer.cb, 0, sizeof packet.buffer.cb);
    packet.data.data_sqn = htonl(seqno);
    packet.message = seqno;
    const int result = pgm_rxw_add(window_, &packet.buffer, 1, 2);
    if (result < kFirstRefusal) free_.pop_back();
  }

  Receiver Deliver(Receiver receiver, TimePoint) {
    for (pgm_msgv_t* end = read_.data();
         pgm_rxw_readv(window_, &end, kReadAtOnce) > 0; end = read_.data()) {
      for (const pgm_msgv_t& read : std::span(read_.data(), end)) {
        receiver(*static_cast<const std::uint64_t*>(read.msgv_skb[0]->data));
        delivered_.push_back(reinterpret_cast<Packet*>(read.msgv_skb[0]));
      }
    }
    return receiver;
  }

  void Prune() {
    pgm_rxw_remove_commit(window_);
    free_.insert(free_.end(), delivered_.rbegin(), delivered_.rend());
    delivered_.clear();
  }

 private:
  static constexpr pgm_tsi_t kTsi = {{{1, 2, 3, 4, 5, 6}}, 1000};
  static constexpr unsigned kCapacity = 1 << 14;
  static constexpr unsigned kReadAtOnce = 64;
  static constexpr int kFirstRefusal = 5;  // PGM_RXW_DUPLICATE

  struct Packet {
    pgm_sk_buff_t buffer;
    pgm_header header;
    pgm_data data;
    std::uint64_t message;
  };

  std::vector<Packet> pool_{kCapacity};
  std::vector<Packet*> free_;  // A stack, so that buffers stay in the cache.
  std::vector<Packet*> delivered_;
  std::array<pgm_msgv_t, kReadAtOnce> read_{};
  void* window_ = pgm_rxw_create(&kTsi, 1500, kCapacity, 0, 0, 500);
};

}  // namespace

Duration PlayOpenPgm(const Trace& trace) {
  OpenPgmWindow window;
  return Play(trace, window);
}

}  // namespace nakwin::bench
