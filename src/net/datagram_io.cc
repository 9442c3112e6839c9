#include "net/datagram_io.h"

#include <netinet/udp.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace nakwin::net {
namespace {

constexpr std::size_t kLargestDatagram = 65507;
constexpr std::size_t kMostSegments = 64;

// Room for any datagram or run. Only the pages that are used take memory, and
// the odd size keeps the slots from sharing the same cache sets.
constexpr std::size_t kSlotSize = (std::size_t{64} << 10) + 1536;

// A batch that is still in the cache when it is parsed.
constexpr std::size_t kBatchBytes = std::size_t{256} << 10;

// The size of the datagrams in what was read.
std::size_t Stride(mmsghdr& read) {
  const cmsghdr* control = CMSG_FIRSTHDR(&read.msg_hdr);
  if (control == nullptr || control->cmsg_type != UDP_GRO) return read.msg_len;
  int stride = 0;
  std::memcpy(&stride, CMSG_DATA(control), sizeof stride);
  return static_cast<std::size_t>(stride);
}

// EIO is for the device or IPsec. The others, by kernel version, are for
// packets above the route's MTU, which can still go singly as fragments.
bool RefusesOffload(int error) {
  return error == EIO || error == EINVAL || error == EMSGSIZE;
}

bool SetUdpOption(int socket, int option, int value) {
  return setsockopt(socket, SOL_UDP, option, &value, sizeof value) == 0;
}

}  // namespace

DatagramReader::DatagramReader()
    : buffers_(
          std::make_unique_for_overwrite<std::byte[]>(kSlots * kSlotSize)) {
  for (std::size_t i = 0; i < kSlots; ++i) Arm(i);
}

void DatagramReader::EnableOffload(int socket) {
  SetUdpOption(socket, UDP_GRO, 1);
}

void DatagramReader::Arm(std::size_t index) {
  Slot& slot = slots_[index];
  slot.buffer = {&buffers_[index * kSlotSize], kSlotSize};
  headers_[index].msg_hdr = {.msg_name = &slot.from,
                             .msg_namelen = sizeof slot.from,
                             .msg_iov = &slot.buffer,
                             .msg_iovlen = 1,
                             .msg_control = slot.control.data(),
                             .msg_controllen = slot.control.size(),
                             .msg_flags = 0};
}

bool DatagramReader::Read(int socket, Visitor visit) {
  const int result =
      recvmmsg(socket, headers_.data(), static_cast<unsigned>(batch_),
               MSG_DONTWAIT, nullptr);
  if (result <= 0) return false;
  const auto count = static_cast<std::size_t>(result);
  std::size_t total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    Bytes rest(&buffers_[i * kSlotSize], headers_[i].msg_len);
    const std::size_t stride = Stride(headers_[i]);
    const auto from = std::bit_cast<Address>(slots_[i].from.sin_addr);
    Arm(i);
    total += rest.size();
    do {
      const Bytes datagram = rest.first(std::min(stride, rest.size()));
      rest = rest.subspan(datagram.size());
      visit(datagram, from);
    } while (!rest.empty());
  }
  const bool full = count == batch_;
  batch_ = std::min(kSlots, kBatchBytes * count / (total + 1) + 1);
  return full;
}

// A kernel that does not know the option would ignore it in a control message.
DatagramWriter::DatagramWriter(int socket)
    : socket_(socket), offload_(SetUdpOption(socket, UDP_SEGMENT, 0)) {}

DatagramWriter::Result DatagramWriter::Write(std::span<const Bytes> packets) {
  std::size_t sent = 0;
  while (sent < packets.size()) {
    const std::size_t runs = Prepare(packets.subspan(sent));
    const int result = sendmmsg(socket_, headers_.data(),
                                static_cast<unsigned>(runs), MSG_DONTWAIT);
    if (result >= 0) {
      for (const Run& run :
           std::span(runs_).first(static_cast<std::size_t>(result)))
        sent += run.packets;
    } else if (RefusesOffload(errno) && runs_[0].packets > 1) {
      offload_ = false;
    } else {
      return {.sent = sent, .error = errno};
    }
  }
  return {.sent = sent};
}

std::size_t DatagramWriter::Prepare(std::span<const Bytes> packets) {
  std::size_t runs = 0;
  std::size_t pieces = 0;
  for (; !packets.empty() && runs < kMostRuns &&
         pieces + kMostSegments <= kMostPieces;
       ++runs) {
    Run& run = runs_[runs];
    run.packets = RunLength(packets);
    msghdr& header = headers_[runs].msg_hdr = {};
    header.msg_iov = &pieces_[pieces];
    const std::byte* end = nullptr;
    for (const Bytes packet : packets.first(run.packets)) {
      if (packet.data() != end) {
        pieces_[pieces++] = {const_cast<std::byte*>(packet.data()), 0};
        ++header.msg_iovlen;
      }
      pieces_[pieces - 1].iov_len += packet.size();
      end = packet.data() + packet.size();
    }
    if (run.packets > 1) {
      const auto size = static_cast<std::uint16_t>(packets.front().size());
      header.msg_control = run.control.data();
      header.msg_controllen = run.control.size();
      cmsghdr* const control = CMSG_FIRSTHDR(&header);
      control->cmsg_len = CMSG_LEN(sizeof size);
      control->cmsg_level = SOL_UDP;
      control->cmsg_type = UDP_SEGMENT;
      std::memcpy(CMSG_DATA(control), &size, sizeof size);
    }
    packets = packets.subspan(run.packets);
  }
  return runs;
}

std::size_t DatagramWriter::RunLength(std::span<const Bytes> packets) const {
  if (!offload_) return 1;
  const std::size_t size = packets.front().size();
  const std::size_t most =
      std::min({packets.size(), kMostSegments, kLargestDatagram / size});
  std::size_t length = 1;
  while (length < most && packets[length - 1].size() == size &&
         packets[length].size() <= size)
    ++length;
  return length;
}

}  // namespace nakwin::net
