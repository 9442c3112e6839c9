#include <nakwin/nak_receiver_window.h>

#include <span>

class IgnoreNaks : public nakwin::RetransmitCommand {
  void Retransmit(nakwin::SenderId,
                  std::span<const nakwin::SeqRange>) override {}
};

int main() {
  IgnoreNaks command;
  nakwin::NakReceiverWindow<int> window(1, command, 0);
  if (window.Add(1, 11) != nakwin::AddResult::kAdded) return 1;
  window.Poll(nakwin::Clock::now());
  return window.NextDeadline() ? 0 : 1;
}
