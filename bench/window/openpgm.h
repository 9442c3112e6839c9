// OpenPGM's receive window on a trace. It tracks gaps, but sends no NAKs.

#ifndef NAKWIN_BENCH_WINDOW_OPENPGM_H_
#define NAKWIN_BENCH_WINDOW_OPENPGM_H_

#include "nakwin/time.h"
#include "traces.h"

namespace nakwin::bench {

Duration PlayOpenPgm(const Trace& trace);

}  // namespace nakwin::bench

#endif  // NAKWIN_BENCH_WINDOW_OPENPGM_H_
