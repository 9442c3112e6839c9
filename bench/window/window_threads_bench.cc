// AsioReceiverWindow with one producer and one consumer thread, through each
// way of consuming, beside JGroups' NakReceiverWindow (if installed).

#include <boost/asio/io_context.hpp>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <thread>
#include <vector>

#include "comparison.h"
#include "nakwin/asio_receiver_window.h"
#include "traces.h"

namespace nakwin::bench {
namespace {

using Window = AsioReceiverWindow<std::uint64_t>;

// Takes what there is, or waits in `context`. Stability is the caller's job.
using Consume = void (*)(Window&, Receiver&, boost::asio::io_context&);

Duration ProduceAndConsume(Consume consume) {
  boost::asio::io_context context;
  IgnoreNaks command;
  // Apart, since one thread reads the first while the other writes the second.
  alignas(128) Window window(context.get_executor(), 0, command, 0);
  alignas(128) Receiver receiver;
  const Duration took = Time([&] {
    const std::jthread producer([&window] {
      // The capacity has room for all.
      for (std::uint32_t s = 0; s < kMessages; ++s) (void)window.Add(s, s);
    });
    for (std::uint64_t stable = 0; receiver.next < kMessages;) {
      consume(window, receiver, context);
      if (receiver.next - stable < 1024) continue;
      stable = receiver.next;
      window.Stable(static_cast<Seqno>(stable) - 1);
    }
  });
  Verify(receiver.wrong == 0, "every message is delivered once, in order");
  return took;
}

void ByAsyncTake(Window& window, Receiver& receiver,
                 boost::asio::io_context& context) {
  window.AsyncTake(
      [&](auto /*error*/, const MessageBatch<std::uint64_t>& batch) {
        for (const std::uint64_t message : batch.messages) receiver(message);
      });
  context.restart();
  context.run();
}

void ByDrain(Window& window, Receiver& receiver, boost::asio::io_context&) {
  window.Drain([&](Seqno, std::uint64_t message) { receiver(message); });
}

void ByRemove(Window& window, Receiver& receiver, boost::asio::io_context&) {
  if (const auto message = window.Remove()) receiver(*message);
}

#ifdef NAKWIN_JGROUPS_COMMAND
// A JVM needs seconds to warm up, so one of them does all of the runs.
Duration JGroups() {
  static std::vector<Duration> runs;
  if (runs.empty()) {
    FILE* const java = popen(NAKWIN_JGROUPS_COMMAND, "r");
    Verify(java != nullptr, "java starts");
    for (long long ns = 0; std::fscanf(java, "%lld", &ns) == 1;) {
      runs.emplace_back(ns);
    }
    Verify(pclose(java) == 0 && !runs.empty(), "JGroups delivers everything");
  }
  const Duration took = runs.back();
  runs.pop_back();
  return took;
}
#endif

}  // namespace

void RegisterBenchmarks() {
  const auto compare = [](const char* name, Consume consume) {
    Compare("two_threads", name, kMessages,
            [=] { return ProduceAndConsume(consume); });
  };
  compare("AsyncTake", ByAsyncTake);
  compare("Drain", ByDrain);
  compare("Remove", ByRemove);
#ifdef NAKWIN_JGROUPS_COMMAND
  Compare("two_threads", "JGroups", kMessages, JGroups);
#endif
}

}  // namespace nakwin::bench
