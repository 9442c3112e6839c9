// AsioReceiverWindow on a real io_context, with one thread and with several.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <chrono>
#include <functional>
#include <latch>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "nakwin/asio_receiver_window.h"

namespace nakwin {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using boost::system::error_code;
using Batch = MessageBatch<Seqno>;
using Ranges = std::vector<SeqRange>;
using Seqnos = std::vector<Seqno>;

// A message is its own seqno.
class AsioWindowTest : public testing::Test, public RetransmitCommand {
 protected:
  using Window = AsioReceiverWindow<Seqno>;

  struct Outcome {
    error_code error;
    Batch batch;
  };

  void Retransmit(SenderId sender, std::span<const SeqRange> missing) override {
    EXPECT_EQ(sender, 7);
    ++naks_;
    on_nak_(Ranges(missing.begin(), missing.end()));
  }

  void Open(const asio::any_io_executor& executor) {
    window_ = std::make_unique<Window>(
        executor, 7, *this, 1,
        WindowOptions{.timing = RetransmitTiming::Every(1ms)});
  }

  void Add(std::initializer_list<Seqno> seqnos) {
    for (const Seqno seqno : seqnos) {
      ASSERT_EQ(window_->Add(seqno, seqno), AddResult::kAdded);
    }
  }

  auto Record() {
    return asio::bind_cancellation_slot(
        cancel_.slot(), [this](error_code error, Batch batch) {
          outcomes_.push_back({error, std::move(batch)});
        });
  }

  void RunReady() {
    context_.restart();
    context_.poll();
  }

  void SetUp() override { Open(context_.get_executor()); }

  asio::io_context context_;
  asio::cancellation_signal cancel_;
  std::unique_ptr<Window> window_;
  std::function<void(const Ranges&)> on_nak_ = [](const Ranges&) {};
  std::atomic<int> naks_ = 0;
  std::vector<Outcome> outcomes_;
};

TEST_F(AsioWindowTest, ALossFreeRunCreatesNoTimerAndNoScheduler) {
  for (Seqno seqno = 1; seqno < 1000; ++seqno) {
    window_->AsyncReceive(Record());
    RunReady();
    Add({seqno});
    window_->NoteSent(seqno);
    RunReady();
    window_->Stable(seqno);
  }
  EXPECT_EQ(outcomes_.size(), 999);
  EXPECT_FALSE(window_->has_timer());
  EXPECT_FALSE(window_->has_scheduler());
  Add({1001});
  EXPECT_TRUE(window_->has_timer());
}

TEST_F(AsioWindowTest, NaksGoOutWithoutPollUntilTheGapIsFilled) {
  on_nak_ = [&](const Ranges& missing) {
    EXPECT_EQ(missing, window_->GetMissing());
    Add({missing.front().first});
  };
  Add({3});
  window_->NoteSent(4);
  context_.run();
  EXPECT_EQ(naks_, 3);
  EXPECT_EQ(window_->GetHighestContiguous(), 4);
}

TEST_F(AsioWindowTest, FillingTheLastGapLeavesNoWork) {
  window_->SetRetransmitPeriod(1h);
  Add({2});
  RunReady();
  EXPECT_FALSE(context_.stopped());
  Add({1});
  RunReady();
  EXPECT_TRUE(context_.stopped());
}

TEST_F(AsioWindowTest, AGapAfterAResetIsAskedFor) {
  Add({1, 2, 3});
  window_->Reset();
  on_nak_ = [&](const Ranges&) { window_->Close(); };
  Add({4});
  context_.run();
  EXPECT_EQ(naks_, 1);
}

TEST_F(AsioWindowTest, TheNextNakComesAfterTheCommandThrows) {
  on_nak_ = [](const Ranges&) { throw std::runtime_error("no route"); };
  Add({2});
  EXPECT_THROW(context_.run(), std::runtime_error);
  on_nak_ = [&](const Ranges&) { Add({1}); };
  context_.run();
  EXPECT_EQ(naks_, 2);
}

TEST_F(AsioWindowTest, TheCommandMayDestroyTheWindow) {
  on_nak_ = [&](const Ranges&) { window_.reset(); };
  Add({2});
  context_.run();
  EXPECT_EQ(naks_, 1);
}

TEST_F(AsioWindowTest, QueriesReturnCopies) {
  Add({1, 2, 3, 5});
  EXPECT_EQ(window_->Remove(), 1);
  EXPECT_EQ(window_->Take(), 2);
  EXPECT_EQ(window_->Get(1), 1);
  EXPECT_EQ(window_->Get(2), std::nullopt);
  const Window::Messages held = window_->GetMessagesHigherThan(0);
  EXPECT_EQ(testing::PrintToString(*window_),
            "sender 7: low 1, head 3, tail 6, 3 held, missing 4");
  window_->Reset(9);
  EXPECT_EQ(held, Window::Messages({{1, 1}, {3, 3}, {5, 5}}));
}

TEST_F(AsioWindowTest, DrainKeepsTheOrderWhateverItsCallbacksDo) {
  Add({1, 2, 3, 5, 6});
  window_->MarkGone({4, 4});
  Seqnos order;
  const auto deliver = [&](Seqno seqno, Seqno message) {
    order.push_back(message);
    if (seqno == 1) throw std::runtime_error("full");
    if (seqno == 2) order.push_back(*window_->Remove());
    if (seqno == 5) window_.reset();
  };
  EXPECT_THROW(window_->Drain(deliver), std::runtime_error);
  window_->TakeAll(deliver,
                   [&](SeqRange loss) { order.push_back(-loss.last); });
  EXPECT_EQ(order, Seqnos({1, 2, 3, -4, 5}));
}

TEST_F(AsioWindowTest, AReceiveDeliversABatchAndTheLossThatFollows) {
  Add({1, 2, 5});
  window_->MarkGone({3, 4});
  window_->AsyncReceive(Record());
  EXPECT_TRUE(outcomes_.empty());
  RunReady();
  window_->AsyncTake(Record());
  RunReady();
  ASSERT_EQ(outcomes_.size(), 2);
  EXPECT_EQ(outcomes_[0].batch.messages, Seqnos({1, 2}));
  EXPECT_EQ(outcomes_[0].batch.loss, SeqRange({3, 4}));
  EXPECT_EQ(outcomes_[1].batch.first, 5);
  EXPECT_EQ(outcomes_[1].batch.messages, Seqnos({5}));
  EXPECT_EQ(window_->Size(), 2);
}

TEST_F(AsioWindowTest, GivingUpAGapWakesAReceive) {
  window_->SetRetransmitTiming(
      {.backoff = *BackoffPolicy::Create({.min = 1ms, .max_delays = 2})});
  window_->AsyncReceive(Record());
  Add({2});
  context_.run();
  EXPECT_EQ(naks_, 2);
  EXPECT_EQ(outcomes_.at(0).batch.loss, SeqRange({1, 1}));
}

TEST_F(AsioWindowTest, ACancelledReceiveLosesNothing) {
  for (const bool already_woken : {false, true}) {
    window_->Reset();
    window_->AsyncTake(Record());
    RunReady();
    if (already_woken) Add({1});
    cancel_.emit(asio::cancellation_type::total);
    if (!already_woken) Add({1});
    RunReady();
    EXPECT_EQ(outcomes_.at(0).error, asio::error::operation_aborted);
    EXPECT_EQ(window_->Take(), 1);
    outcomes_.clear();
  }
}

TEST_F(AsioWindowTest, ACancelledReceivePassesItsWakeUpOn) {
  Seqnos second;
  window_->AsyncTake(Record());
  window_->AsyncTake(
      [&](error_code, Batch batch) { second.swap(batch.messages); });
  RunReady();
  Add({1});
  cancel_.emit(asio::cancellation_type::terminal);
  RunReady();
  EXPECT_EQ(second, Seqnos({1}));
}

TEST_F(AsioWindowTest, ClosingAbortsReceivesAndStopsNaks) {
  window_->AsyncReceive(Record());
  RunReady();
  Add({2});
  window_->Close();
  RunReady();
  Add({1, 4});
  window_->AsyncReceive(Record());
  context_.restart();
  context_.run();
  EXPECT_EQ(outcomes_.at(0).error, asio::error::operation_aborted);
  EXPECT_EQ(outcomes_.at(1).error, asio::error::operation_aborted);
  EXPECT_EQ(naks_, 0);
  EXPECT_EQ(window_->Drain([](Seqno, Seqno) {}), 2);
}

TEST_F(AsioWindowTest, AReceiveCompletesOnItsHandlersExecutor) {
  asio::io_context other;
  bool done = false;
  window_->AsyncReceive(
      asio::bind_executor(other, [&](error_code, const Batch&) {
        done = other.get_executor().running_in_this_thread();
      }));
  RunReady();
  other.poll();
  Add({1});
  RunReady();
  EXPECT_EQ(window_->GetHighestDelivered(), 0);
  other.restart();
  other.poll();
  EXPECT_TRUE(done);
}

TEST_F(AsioWindowTest, ACoroutineReceivesMoveOnlyMessages) {
  AsioReceiverWindow<std::unique_ptr<int>> window(context_.get_executor(), 7,
                                                  *this, 1);
  int received = 0;
  asio::co_spawn(
      context_,
      [&]() -> asio::awaitable<void> {
        const auto batch = co_await window.AsyncTake(asio::use_awaitable);
        received = *batch.messages.at(0);
      },
      asio::detached);
  RunReady();
  ASSERT_EQ(window.Add(1, std::make_unique<int>(42)), AddResult::kAdded);
  RunReady();
  EXPECT_EQ(received, 42);
}

// --- Several threads ---

class ThreadedWindowTest : public AsioWindowTest {
 protected:
  static constexpr Seqno kCount = 20'000;

  void SetUp() override { Open(pool_.get_executor()); }
  void TearDown() override {
    window_.reset();
    pool_.join();
  }

  // Two feeds that both lose every hundredth message, which NAKs bring back.
  std::array<std::jthread, 2> StartFeeds() {
    on_nak_ = [&](const Ranges& missing) {
      EXPECT_FALSE(in_command_.exchange(true));
      for (const SeqRange& gap : missing) {
        for (Seqno s = gap.first; s <= gap.last; ++s) (void)window_->Add(s, s);
      }
      in_command_ = false;
    };
    const auto feed = [this] {
      for (Seqno seqno = 1; seqno <= kCount; ++seqno) {
        if (seqno % 100 != 0) (void)window_->Add(seqno, seqno);
      }
      window_->NoteSent(kCount);
    };
    return {std::jthread(feed), std::jthread(feed)};
  }

  static Seqnos AllSeqnos() {
    Seqnos all(kCount);
    std::iota(all.begin(), all.end(), 1);
    return all;
  }

  asio::thread_pool pool_{2};
  std::atomic<bool> in_command_ = false;
};

TEST_F(ThreadedWindowTest, AReceiverGetsEveryMessageOnceAndInOrder) {
  Seqnos received;
  std::latch done(1);
  std::function<void(error_code, Batch)> on_batch = [&](error_code error,
                                                        const Batch& batch) {
    EXPECT_FALSE(error);
    received.insert(received.end(), batch.messages.begin(),
                    batch.messages.end());
    window_->Stable(received.back());
    if (received.back() == kCount) return done.count_down();
    window_->AsyncReceive(on_batch);
  };
  window_->AsyncReceive(on_batch);
  const auto feeds = StartFeeds();
  done.wait();
  window_->Close();
  pool_.join();
  EXPECT_EQ(received, AllSeqnos());
}

TEST_F(ThreadedWindowTest, TwoConsumersShareTheMessagesWithoutOverlap) {
  const auto feeds = StartFeeds();
  const auto consume = [&](Seqnos& taken) {
    while (window_->GetHighestDelivered() < kCount) {
      window_->TakeAll([&](Seqno, Seqno message) { taken.push_back(message); });
    }
  };
  Seqnos mine;
  Seqnos theirs;
  std::jthread other([&] { consume(theirs); });
  consume(mine);
  other.join();
  window_->Close();
  Seqnos merged;
  std::ranges::merge(mine, theirs, std::back_inserter(merged));
  EXPECT_EQ(merged, AllSeqnos());
}

TEST_F(ThreadedWindowTest, DestructionWaitsForARunningCommandAndNoneFollows) {
  Window& window = *window_;
  std::latch entered(1);
  std::latch closed(1);
  bool finished = false;
  window.AsyncReceive([&](error_code, const Batch&) { closed.count_down(); });
  on_nak_ = [&](const Ranges&) {
    entered.count_down();
    closed.wait();
    std::this_thread::sleep_for(10ms);
    window.NoteSent(100);
    finished = true;
  };
  Add({2});
  entered.wait();
  window_.reset();
  EXPECT_TRUE(finished);
  pool_.join();
  EXPECT_EQ(naks_, 1);
}

}  // namespace
}  // namespace nakwin
