// The window inside someone else's protocol: a MoldUDP64 receiver. Give it the
// packets of the A feed, the B feed and the re-request server as they come. It
// delivers each message once, in order, and re-requests what both feeds lost.

#ifndef NAKWIN_EXAMPLES_MOLDUDP64_RECEIVER_H_
#define NAKWIN_EXAMPLES_MOLDUDP64_RECEIVER_H_

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "nakwin/nak_receiver_window.h"
#include "packet.h"

namespace mold {

class Receiver : nakwin::RetransmitCommand {
 public:
  using Deliver = std::function<void(nakwin::Seqno, std::string)>;
  using SendRequest = std::function<void(std::string)>;

  // `feed_skew` is how long the slower feed gets to fill a gap.
  Receiver(std::string session, nakwin::Duration feed_skew, Deliver deliver,
           SendRequest send_request)
      : session_(std::move(session)),
        deliver_(std::move(deliver)),
        send_request_(std::move(send_request)),
        window_(0, *this, 1, {.timing = {.first_delay = feed_skew}}) {}

  void OnPacket(std::string_view bytes) {
    std::optional<Packet> packet = Decode(bytes);
    if (!packet || packet->session != session_) return;
    nakwin::Seqno next = packet->seqno;
    for (std::string& message : packet->messages) {
      // Most are refused as duplicates: that is what merges the feeds.
      (void)window_.Add(next++, std::move(message));
    }
    window_.NoteSent(next - 1);
    if (packet->count == kEndOfSession) last_ = next - 1;
    window_.TakeAll(deliver_);
  }

  void Poll(nakwin::TimePoint now) { window_.Poll(now); }

  bool finished() const { return window_.GetHighestDelivered() == last_; }

 private:
  // The server answers with one packet at most, and the window asks again for
  // whatever that did not hold.
  void Retransmit(nakwin::SenderId,
                  std::span<const nakwin::SeqRange> missing) override {
    for (const auto& [first, last] : missing) {
      const auto count = std::min(last - first + 1, kEndOfSession - 1);
      send_request_(Encode({session_, first, count}));
    }
  }

  std::string session_;
  Deliver deliver_;
  SendRequest send_request_;
  nakwin::NakReceiverWindow<std::string> window_;
  std::optional<nakwin::Seqno> last_;
};

}  // namespace mold

#endif  // NAKWIN_EXAMPLES_MOLDUDP64_RECEIVER_H_
