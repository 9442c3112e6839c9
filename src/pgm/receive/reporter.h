// Tells one nakwin source how its stream is getting on here: fills in each ack,
// decides when one must go alone, and repeats the verdict until it is heard.

#ifndef NAKWIN_PGM_RECEIVE_REPORTER_H_
#define NAKWIN_PGM_RECEIVE_REPORTER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "nakwin/backoff.h"
#include "pgm/context.h"

namespace nakwin::pgm {

class Reporter {
 public:
  // Where the stream stands: see Ack.
  struct Position {
    Seqno acknowledged = 0;
    Seqno held = 0;
    Seqno seen = 0;
    bool saw_end = false;
    std::uint32_t losses = 0;

    friend bool operator==(const Position&, const Position&) = default;
  };

  Reporter(Context& context, SenderId source, std::int64_t window_packets);

  void NoteStatus(const SourceStatus& status, TimePoint now);
  void NotePacket() { ++received_; }
  void NotePosition(const Position& position, TimePoint now);
  void SetBufferPackets(std::size_t packets) { buffer_packets_ = packets; }

  // Only the first counts.
  void GiveVerdict(Verdict verdict, std::string reason = {});
  bool has_verdict() const { return verdict_ != Verdict::kNone; }
  // Nothing more is sent.
  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

  // Only an ack that goes alone carries the verdict.
  bool wants_ride() const { return news_ && !stopped_ && !has_verdict(); }
  Ack Ride(TimePoint now);

  // Sends an ack to `source` if one is due. Returns the next deadline.
  TimePoint Poll(TimePoint now, const Endpoint& source);

  // An ack that changes no timer.
  Ack Describe(TimePoint now) const;

 private:
  void NoteReported(TimePoint now);
  // Receivers that share a timer would otherwise ack in step.
  double Stagger();

  Context& context_;
  SenderId source_;
  std::int64_t window_packets_;
  std::size_t buffer_packets_ = 0;

  SourceStatus status_;
  TimePoint status_at_{};
  Position position_;
  std::uint32_t received_ = 0;
  std::uint32_t received_at_status_ = 0;

  TimePoint due_ = kNever;
  bool news_ = false;
  Seqno reported_acknowledged_ = 0;
  std::uint32_t reported_received_ = 0;
  double stride_share_ = 1;

  Verdict verdict_ = Verdict::kNone;
  std::string reason_;
  BackoffCursor verdict_repeats_;
  std::optional<TimePoint> verdict_until_;
  bool stopped_ = false;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECEIVE_REPORTER_H_
