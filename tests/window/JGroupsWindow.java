// Applies the calls in a file, one to a line, to JGroups' NakReceiverWindow, and
// prints a line of results for each. jgroups_test.cc describes the lines.

import java.io.PrintWriter;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import org.jgroups.Message;
import org.jgroups.stack.NakReceiverWindow;
import org.jgroups.stack.StaticInterval;
import org.jgroups.util.TimeScheduler;

public class JGroupsWindow {
  final TreeSet<Long> asked = new TreeSet<>();
  List<FutureTask<Void>> timers = new ArrayList<>();
  NakReceiverWindow window;

  // Virtual time: a timer runs when the file says "nak".
  final TimeScheduler scheduler = (TimeScheduler) Proxy.newProxyInstance(
      TimeScheduler.class.getClassLoader(), new Class<?>[] {TimeScheduler.class},
      (proxy, method, args) -> {
        FutureTask<Void> timer = new FutureTask<>((Runnable) args[0], null);
        timers.add(timer);
        return timer;
      });

  public static void main(String[] args) throws Exception {
    JGroupsWindow driver = new JGroupsWindow();
    try (PrintWriter out = new PrintWriter(System.out)) {
      for (String line : Files.readAllLines(Path.of(args[0]))) {
        String[] words = line.split(" ");
        List<Object> results = driver.apply(words[0], Long.parseLong(words[1]), Long.parseLong(words[2]));
        for (Object result : results) out.print(result + " ");
        NakReceiverWindow window = driver.window;
        out.println("/ " + window.getHighestDelivered() + " " + window.getHighestReceived() + " " + window.size());
      }
    }
  }

  List<Object> apply(String call, long a, long b) {
    List<Object> results = new ArrayList<>();
    switch (call) {
      case "new" -> open(a);
      case "add" -> results.add(window.add(a, new Message(null, null, Long.toString(b).getBytes())) ? 1 : 0);
      case "remove" -> {
        Message message = window.remove();
        if (message != null) addBodies(List.of(message), results);
      }
      case "drain" -> addBodies(window.removeMany(null), results);
      case "range" -> addBodies(window.get(a + 1, b), results);
      case "stable" -> window.stable(a);
      case "nak" -> {
        List<FutureTask<Void>> due = timers;
        timers = new ArrayList<>();
        asked.clear();
        due.forEach(FutureTask::run);
        results.addAll(asked);
      }
      default -> throw new IllegalArgumentException(call);
    }
    return results;
  }

  void open(long start) {
    timers.clear();
    window = new NakReceiverWindow(null, (first, last, sender) -> {
      for (long seqno = first; seqno <= last; seqno++) asked.add(seqno);
    }, start - 1, start - 1, scheduler);
    window.setRetransmitTimeouts(new StaticInterval(1000));
  }

  static void addBodies(List<Message> messages, List<Object> results) {
    if (messages == null) return;
    for (Message message : messages) results.add(new String(message.getBuffer()));
  }
}
