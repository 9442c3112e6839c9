// A receiver fed arbitrary packets, calls and times.

#include "fuzz/player.h"

void nakwin::fuzz::TestOneInput(Bytes input) {
  Player::Run(Side::kReceiver, input);
}
