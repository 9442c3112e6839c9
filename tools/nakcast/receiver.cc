#include "nakcast/receiver.h"

#include <utility>

namespace nakwin::nakcast {
namespace {

// A set is full at either of these.
constexpr std::size_t kHandOffBytes = std::size_t{512} << 10;
constexpr std::size_t kHandOffBatches = 16;

MaybeFailure FaultIn(const Event& event) {
  switch (event.kind) {
    case Event::Kind::kSenderJoined:
      if (!event.late) return std::nullopt;
      return Failure{ExitCode::kBadStream,
                     "joined too late for the start of the stream from " +
                         PeerName(event.peer, event.address)};
    case Event::Kind::kLoss:
      return Failure{ExitCode::kBadStream, ToString(event)};
    case Event::Kind::kSenderTimedOut:
    case Event::Kind::kSenderAborted:
    case Event::Kind::kEvicted:
      return Failure{ExitCode::kPeerFailed, ToString(event)};
    default:
      return std::nullopt;
  }
}

bool EndsStream(const Event& event) {
  return event.kind != Event::Kind::kSenderJoined &&
         event.kind != Event::Kind::kLoss;
}

}  // namespace

GroupOptions Receiver::OptionsFor(const Settings& settings) {
  GroupOptions options = settings.group;
  options.role = Role::kReceiveOnly;
  options.manual_verdict = true;
  if (!settings.lines) options.max_senders = 1;
  return options;
}

Receiver::Receiver(const boost::asio::any_io_executor& executor, Group group,
                   Output output, const Settings& settings, Reporter& reporter)
    : Transfer(executor, std::move(group), settings, reporter),
      staged_(output.staged()),
      sink_(std::move(output), settings.lines) {}

// Once the file is getting its name, to report a failure would be to lie.
void Receiver::Interrupt(int signal) {
  if (!publishing_) Transfer::Interrupt(signal);
}

void Receiver::Begin() { Receive(); }

void Receiver::OnTick() {
  HandOff();
  Receive();
}

void Receiver::TellPeers(const Failure& failure) {
  for (const auto& [sender, fault] : open_) unconfirmed_.push_back(sender);
  for (const MemberId sender : unconfirmed_) {
    mutable_group().Confirm(sender, AsStatus(failure));
  }
  Leave();
}

void Receiver::Measure(Progress& progress) const {
  const Counters& counters = group().counters();
  progress.bytes = written_.bytes;
  progress.total = written_.announced_size;
  progress.repaired = Share(counters.repairs_received,
                            counters.packets_received - counters.duplicates);
}

void Receiver::Summarize(Summary& summary) const {
  summary.hash = written_.hash;
}

void Receiver::Receive() {
  if (receiving_ || IsFull() || leaving() || publishing_) return;
  receiving_ = true;
  mutable_group().AsyncReceive(incoming_, [this](const ErrorCode& error) {
    receiving_ = false;
    if (leaving() || publishing_) return;
    if (error) return Fail(error);
    do {
      TakeBatch();
    } while (!IsFull() && mutable_group().TryReceive(incoming_));
    // Nobody can see a staged file grow, so it may wait for a full set.
    if (!staged_ || IsFull()) HandOff();
    Receive();
  });
}

void Receiver::TakeBatch() {
  if (waiting()) {
    EndWait();
  } else if (!settings().lines && !open_.contains(incoming_.sender())) {
    return;  // The next sender has come before we are done with ours.
  }
  // The sender may wait long for other receivers.
  if (!incoming_.empty()) StartClock();
  const std::optional<Event>& event = incoming_.event();
  if (event && event->kind == Event::Kind::kSenderJoined) {
    open_.try_emplace(event->peer);
  }
  for (const Message message : incoming_) {
    filled_bytes_ += message.bytes().size() + 1;
  }
  if (spare_.empty()) spare_.emplace_back();
  filling_.push_back(std::exchange(incoming_, std::move(spare_.back())));
  spare_.pop_back();
}

bool Receiver::IsFull() const {
  return filled_bytes_ >= kHandOffBytes || filling_.size() >= kHandOffBatches ||
         (!filling_.empty() && filling_.back().event());
}

void Receiver::HandOff() {
  if (filling_.empty() || !writing_.empty() || leaving() || publishing_) return;
  writing_.swap(filling_);
  filled_bytes_ = 0;
  worker_.Run([this] {
    Resume([this, result = sink_.Write(writing_)] { OnWritten(result); });
  });
}

void Receiver::OnWritten(Sink::Result result) {
  written_ = std::move(result);
  if (written_.failure) return Fail(*written_.failure);

  if (const auto& event = writing_.back().event()) Handle(*event);
  for (Batch& batch : writing_) spare_.push_back(std::move(batch));
  writing_.clear();
  if (!staged_ || IsFull()) HandOff();
  Receive();
}

void Receiver::Handle(const Event& event) {
  reporter().OnEvent(event);
  if (const MaybeFailure fault = FaultIn(event)) Fault(event.peer, *fault);
  if (EndsStream(event) && !leaving()) EndStream(event.peer);
}

// Lines that are written as they come are still of use after a fault.
void Receiver::Fault(MemberId sender, const Failure& failure) {
  if (staged_ || !settings().lines) return Fail(failure);
  reporter().OnWarning(failure);
  if (!open_[sender]) open_[sender] = failure;
  if (!first_fault_) first_fault_ = failure;
}

void Receiver::EndStream(MemberId sender) {
  if (staged_) {
    unconfirmed_.push_back(sender);
  } else {
    mutable_group().Confirm(sender, AsStatus(open_[sender]));
  }
  open_.erase(sender);
  if (++ended_ < settings().peers || !open_.empty()) return;
  if (first_fault_) return Fail(*first_fault_);
  staged_ ? Publish() : Succeed();
}

void Receiver::Publish() {
  publishing_ = true;
  worker_.Run([this] {
    Resume([this, failure = sink_.Publish()] {
      publishing_ = false;
      if (failure) return Fail(*failure);
      for (const MemberId sender : unconfirmed_) {
        mutable_group().Confirm(sender, absl::OkStatus());
      }
      Succeed();
    });
  });
}

}  // namespace nakwin::nakcast
