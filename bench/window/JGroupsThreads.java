// JGroups' NakReceiverWindow with one producer and one consumer thread. After a
// warm-up it prints the nanoseconds of each run. Messages are made beforehand.

import java.util.List;
import org.jgroups.Message;
import org.jgroups.stack.NakReceiverWindow;
import org.jgroups.util.DefaultTimeScheduler;
import org.jgroups.util.TimeScheduler;

public class JGroupsThreads {
  static final int MESSAGES = 1 << 20;
  static final int WARM_UPS = 5;
  static final int RUNS = 15;

  public static void main(String[] args) throws InterruptedException {
    Message[] messages = new Message[MESSAGES];
    for (int i = 0; i < MESSAGES; i++) messages[i] = new Message(false);
    TimeScheduler timer = new DefaultTimeScheduler();
    for (int run = -WARM_UPS; run < RUNS; run++) {
      long took = time(messages, timer);
      if (run >= 0) System.out.println(took);
    }
    timer.stop();
  }

  static long time(Message[] messages, TimeScheduler timer) throws InterruptedException {
    NakReceiverWindow window = new NakReceiverWindow(null, (first, last, sender) -> {}, 0, timer);
    long start = System.nanoTime();
    Thread producer = new Thread(() -> {
      for (int i = 0; i < MESSAGES; i++) window.add(i + 1, messages[i]);
    });
    producer.start();
    for (int delivered = 0, stable = 0; delivered < MESSAGES; ) {
      List<Message> batch = window.removeMany(null);
      if (batch == null) continue;
      for (Message message : batch) {
        if (message != messages[delivered++]) System.exit(1);
      }
      if (delivered - stable >= 1024) window.stable(stable = delivered);
    }
    producer.join();
    return System.nanoTime() - start;
  }
}
