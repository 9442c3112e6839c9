// nakcast send. Once the receivers are there, a worker reads and hashes chunks
// of the input while the loop cuts earlier ones into messages. Chunks are
// reused, so memory does not depend on the input.

#ifndef NAKWIN_TOOLS_NAKCAST_SENDER_H_
#define NAKWIN_TOOLS_NAKCAST_SENDER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "nakcast/file.h"
#include "nakcast/message_cutter.h"
#include "nakcast/roster.h"
#include "nakcast/stream_format.h"
#include "nakcast/transfer.h"
#include "nakcast/worker.h"

namespace nakwin::nakcast {

class Sender final : public Transfer {
 public:
  // What the group must be joined with.
  static GroupOptions OptionsFor(const Settings& settings);

  Sender(const boost::asio::any_io_executor& executor, Group group, File input,
         const Settings& settings, Reporter& reporter);

 private:
  // On AMD's Zen 3 the kernel copies several times slower to an address just
  // past a page boundary, which is where malloc puts a large block.
  struct alignas(4096) Buffer {
    std::array<char, 8 * MessageCutter::kPieceSize> bytes;
  };

  struct Chunk {
    std::unique_ptr<Buffer> buffer;
    // What the read gave. Empty at the end of the input.
    absl::StatusOr<std::string_view> data;
  };

  void Begin() override;
  void OnTick() override;
  void TellPeers(const Failure& failure) override;
  void Measure(Progress& progress) const override;
  void Summarize(Summary& summary) const override;

  void ReceiveEvents();
  void TakeEvent();
  void StartStream();
  void StartReading();
  void Refill(Chunk& chunk);
  void ReadOnWorker(Chunk& chunk);
  void StartChunk();
  void SendChunk();
  void EndStream();
  void Finish();
  void SendThen(const OutgoingMessage& message, void (Sender::*next)());
  void FailOnLongLine();

  File input_;
  std::optional<std::uint64_t> size_;
  // The worker's, until it has handed over the end of the input.
  Digest digest_;
  bool input_ended_ = false;

  std::array<Chunk, 4> chunks_;
  std::deque<Chunk*> filled_;
  // The first of filled_ is being sent.
  bool sending_ = false;
  MessageCutter cutter_;
  std::optional<ControlMessage> control_;
  std::uint64_t bytes_read_ = 0;
  std::optional<std::string> hash_;
  bool finishing_ = false;

  Batch events_;
  Roster roster_;
  Worker worker_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_SENDER_H_
