// nakcast recv. The loop fills one set of batches while a worker checks and
// writes another. A set ends at its first event, which takes effect only when
// the data before it is written. A sender hears of success only after that.

#ifndef NAKWIN_TOOLS_NAKCAST_RECEIVER_H_
#define NAKWIN_TOOLS_NAKCAST_RECEIVER_H_

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "nakcast/output.h"
#include "nakcast/sink.h"
#include "nakcast/transfer.h"
#include "nakcast/worker.h"

namespace nakwin::nakcast {

class Receiver final : public Transfer {
 public:
  // What the group must be joined with.
  static GroupOptions OptionsFor(const Settings& settings);

  Receiver(const boost::asio::any_io_executor& executor, Group group,
           Output output, const Settings& settings, Reporter& reporter);

  void Interrupt(int signal) override;

 private:
  void Begin() override;
  void OnTick() override;
  void TellPeers(const Failure& failure) override;
  void Measure(Progress& progress) const override;
  void Summarize(Summary& summary) const override;

  void Receive();
  void TakeBatch();
  bool IsFull() const;
  void HandOff();
  void OnWritten(Sink::Result result);
  void Handle(const Event& event);
  void Fault(MemberId sender, const Failure& failure);
  void EndStream(MemberId sender);
  void Publish();

  const bool staged_;
  Sink sink_;  // The worker's.
  Sink::Result written_;

  Batch incoming_;
  bool receiving_ = false;
  std::vector<Batch> filling_;
  std::size_t filled_bytes_ = 0;
  std::vector<Batch> writing_;
  std::vector<Batch> spare_;

  // The streams that have not ended, each with its first fault.
  std::map<MemberId, MaybeFailure> open_;
  std::size_t ended_ = 0;
  // Senders whose verdict waits for the output to have its name.
  std::vector<MemberId> unconfirmed_;
  MaybeFailure first_fault_;
  bool publishing_ = false;

  Worker worker_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_RECEIVER_H_
