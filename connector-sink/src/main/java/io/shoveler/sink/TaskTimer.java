package io.shoveler.sink;

import com.google.common.base.Ticker;
import java.time.Duration;

/** A restartable deadline on a monotonic clock. A new timer is expired. */
final class TaskTimer {
  private final Ticker ticker;
  private long deadlineNanos;

  TaskTimer(Ticker ticker) {
    this.ticker = ticker;
    deadlineNanos = ticker.read();
  }

  /** Sets the deadline to {@code timeout} from now. */
  void restart(Duration timeout) {
    deadlineNanos = ticker.read() + timeout.toNanos();
  }

  boolean isExpired() {
    return ticker.read() - deadlineNanos >= 0;
  }
}
