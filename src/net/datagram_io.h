// Batched datagram system calls, which Asio lacks: recvmmsg and sendmmsg with
// Linux's UDP offloads. Nothing here blocks.

#ifndef NAKWIN_NET_DATAGRAM_IO_H_
#define NAKWIN_NET_DATAGRAM_IO_H_

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "nakwin/pgm/address.h"
#include "nakwin/pgm/batch.h"

namespace nakwin::net {

class DatagramReader {
 public:
  using Visitor = absl::FunctionRef<void(Bytes, const Address& from)>;

  DatagramReader();
  DatagramReader(const DatagramReader&) = delete;
  DatagramReader& operator=(const DatagramReader&) = delete;

  // Lets the kernel hand over a run of datagrams as one, where it can.
  static void EnableOffload(int socket);

  // Visits one batch. True if more may wait.
  bool Read(int socket, Visitor visit);

 private:
  static constexpr std::size_t kSlots = 64;

  struct Slot {
    sockaddr_in from;
    iovec buffer;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control;
  };

  void Arm(std::size_t index);

  std::unique_ptr<std::byte[]> buffers_;
  std::array<Slot, kSlots> slots_{};
  std::array<mmsghdr, kSlots> headers_{};
  std::size_t batch_ = kSlots;
};

// For a connected socket.
class DatagramWriter {
 public:
  struct Result {
    std::size_t sent = 0;
    int error = 0;  // Why the rest were not.
  };

  explicit DatagramWriter(int socket);

  Result Write(std::span<const Bytes> packets);

 private:
  static constexpr std::size_t kMostRuns = 64;
  static constexpr std::size_t kMostPieces = 256;

  // Packets of one size, but for the last, which the kernel cuts apart again.
  struct Run {
    std::size_t packets;
    alignas(
        cmsghdr) std::array<char, CMSG_SPACE(sizeof(std::uint16_t))> control;
  };

  std::size_t Prepare(std::span<const Bytes> packets);
  std::size_t RunLength(std::span<const Bytes> packets) const;

  int socket_;
  bool offload_;
  std::array<Run, kMostRuns> runs_{};
  std::array<mmsghdr, kMostRuns> headers_{};
  std::array<iovec, kMostPieces> pieces_{};
};

}  // namespace nakwin::net

#endif  // NAKWIN_NET_DATAGRAM_IO_H_
