// How a window asks for what it lacks: the one interface that you implement.

#ifndef NAKWIN_RETRANSMIT_COMMAND_H_
#define NAKWIN_RETRANSMIT_COMMAND_H_

#include <concepts>
#include <span>
#include <utility>

#include "nakwin/seqno.h"

namespace nakwin {

class RetransmitCommand {
 public:
  virtual ~RetransmitCommand() = default;

  // `missing` is all that is due: never empty, ascending, with no two ranges
  // touching, and valid until this returns. It may be more than fits one
  // datagram. This may call the window, or throw; the NAK counts as sent.
  virtual void Retransmit(SenderId sender,
                          std::span<const SeqRange> missing) = 0;
};

// Makes a command of a lambda:
//
//   RetransmitFunction command([&](SenderId, std::span<const SeqRange>) {...});
template <std::invocable<SenderId, std::span<const SeqRange>> Function>
class RetransmitFunction final : public RetransmitCommand {
 public:
  explicit RetransmitFunction(Function function)
      : function_(std::move(function)) {}

  void Retransmit(SenderId sender, std::span<const SeqRange> missing) override {
    function_(sender, missing);
  }

 private:
  Function function_;
};

}  // namespace nakwin

#endif  // NAKWIN_RETRANSMIT_COMMAND_H_
