package io.shoveler.core.concurrent;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import io.shoveler.core.ShovelerException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A FIFO queue from a producer thread to a consumer thread, bounded in bytes and optionally in
 * records. A queue that is not full accepts any element or batch, so it exceeds its limits by at
 * most one addition, and an oversized element cannot block forever.
 *
 * <p>The queue's monitor is its lock. An owner may guard related state with {@code synchronized
 * (queue)}, wait for that state with {@link #awaitCondition} or {@link #awaitReady}, and must call
 * {@link #signalChange} after changing it.
 */
public final class HandoffQueue<T> implements AutoCloseable {
  /** A timeout that never expires. */
  public static final Duration NO_TIMEOUT = Duration.ofNanos(Long.MAX_VALUE);

  /** The result of an {@link #awaitReady} function that depends on a change, not on the time. */
  public static final long NOT_READY = Long.MAX_VALUE;

  private final long maxBytes;
  private final ToLongFunction<? super T> sizeFunction;
  private final long maxRecords;
  private final ToIntFunction<? super T> recordCountFunction;
  private final Ticker ticker;

  private final Deque<T> elements = new ArrayDeque<>();
  private long sizeBytes;
  private long recordCount;
  private int waiterCount;
  private boolean closed;
  private @Nullable Throwable failure;

  /**
   * @param sizeFunction returns the size of an element in bytes, which must not change
   */
  public HandoffQueue(long maxBytes, ToLongFunction<? super T> sizeFunction, Ticker ticker) {
    this(maxBytes, sizeFunction, Long.MAX_VALUE, _ -> 1, ticker);
  }

  /**
   * @param recordCountFunction returns an element's number of records, which must not change
   */
  public HandoffQueue(
      long maxBytes,
      ToLongFunction<? super T> sizeFunction,
      long maxRecords,
      ToIntFunction<? super T> recordCountFunction,
      Ticker ticker) {
    this.maxBytes = maxBytes;
    this.sizeFunction = sizeFunction;
    this.maxRecords = maxRecords;
    this.recordCountFunction = recordCountFunction;
    this.ticker = ticker;
  }

  /**
   * Waits until the queue is not full, and returns false on timeout. Throws the recorded failure,
   * if there is one.
   *
   * @throws CancellationException if the queue is closed
   */
  public synchronized boolean awaitCapacity(Duration timeout) throws InterruptedException {
    boolean hasCapacity =
        !isFull() || awaitCondition(() -> !isFull() || closed || failure != null, timeout);
    throwIfFailed();
    if (closed) {
      throw new CancellationException("The hand-off queue is closed");
    }
    return hasCapacity;
  }

  /** Adds {@code element} after {@link #awaitCapacity}, and returns false on timeout. */
  public synchronized boolean offer(T element, Duration timeout) throws InterruptedException {
    if (!awaitCapacity(timeout)) {
      return false;
    }
    elements.addLast(element);
    updateTotals(element, 1);
    signalChange();
    return true;
  }

  /** Adds {@code batch} atomically after {@link #awaitCapacity}, without a timeout. */
  public synchronized void putAll(Collection<? extends T> batch) throws InterruptedException {
    awaitCapacity(NO_TIMEOUT);
    addAll(batch);
  }

  /** Adds {@code batch} atomically and without waiting, even if the queue is full. */
  public void addAll(Collection<? extends T> batch) {
    long batchBytes = 0;
    long batchRecordCount = 0;
    for (T element : batch) {
      batchBytes += sizeFunction.applyAsLong(element);
      batchRecordCount += recordCountFunction.applyAsInt(element);
    }
    synchronized (this) {
      elements.addAll(batch);
      sizeBytes += batchBytes;
      recordCount += batchRecordCount;
      signalChange();
    }
  }

  /**
   * Waits for an element, then moves up to {@code maxElements} to {@code target}. Throws the
   * recorded failure only when the queue is empty, so that no element is lost.
   *
   * @return false if the queue is empty after {@code timeout}, or is empty and closed
   */
  public synchronized boolean drainTo(
      Collection<? super T> target, int maxElements, Duration timeout) throws InterruptedException {
    if (elements.isEmpty()) {
      awaitCondition(() -> !elements.isEmpty() || closed || failure != null, timeout);
    }
    if (elements.isEmpty()) {
      throwIfFailed();
      return false;
    }
    for (int i = 0; i < maxElements && !elements.isEmpty(); i++) {
      target.add(removeFirst());
    }
    signalChange();
    return true;
  }

  /** Removes elements until they reach one of the queue's limits or none remains. Never waits. */
  public synchronized List<T> drainBatch() {
    long initialBytes = sizeBytes;
    long initialRecordCount = recordCount;
    return drainThrough(_ ->
        initialBytes - sizeBytes >= maxBytes || initialRecordCount - recordCount >= maxRecords);
  }

  /**
   * Removes elements up to and including the first for which {@code isLast} is true, or all if
   * there is none. Never waits. {@code isLast} is called once for each removed element, in order.
   */
  public synchronized List<T> drainThrough(Predicate<? super T> isLast) {
    List<T> batch = new ArrayList<>();
    while (!elements.isEmpty()) {
      T element = removeFirst();
      batch.add(element);
      if (isLast.test(element)) {
        break;
      }
    }
    signalChange();
    return batch;
  }

  /** Discards the elements that match {@code filter}. */
  public synchronized void removeIf(Predicate<? super T> filter) {
    elements.removeIf(filter);
    sizeBytes = 0;
    recordCount = 0;
    elements.forEach(element -> updateTotals(element, 1));
    signalChange();
  }

  public synchronized boolean isEmpty() {
    return elements.isEmpty();
  }

  public synchronized boolean isFull() {
    return sizeBytes >= maxBytes || recordCount >= maxRecords;
  }

  /**
   * Waits until {@code condition}, which is evaluated under the lock, is true. Returns false on
   * timeout. A failure or a close ends the wait only if {@code condition} tests for it.
   */
  public boolean awaitCondition(BooleanSupplier condition, Duration timeout)
      throws InterruptedException {
    return awaitReady(_ -> condition.getAsBoolean() ? 0 : NOT_READY, timeout);
  }

  /**
   * Like {@link #awaitCondition}, for a condition that also depends on the time.
   *
   * @param nanosUntilReady maps the ticker's value to the remaining delay: zero or less ends the
   *     wait, and {@link #NOT_READY} waits for the next change
   */
  public synchronized boolean awaitReady(LongUnaryOperator nanosUntilReady, Duration timeout)
      throws InterruptedException {
    long timeoutNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    long startNanos = ticker.read();
    for (long nowNanos = startNanos; ; nowNanos = ticker.read()) {
      long delayNanos = nanosUntilReady.applyAsLong(nowNanos);
      if (delayNanos <= 0) {
        return true;
      }
      long remainingNanos = timeoutNanos - (nowNanos - startNanos);
      if (remainingNanos <= 0) {
        return false;
      }
      waiterCount++;
      try {
        TimeUnit.NANOSECONDS.timedWait(this, Math.min(delayNanos, remainingNanos));
      } finally {
        waiterCount--;
      }
    }
  }

  /** Makes waiting threads evaluate their conditions again. */
  public synchronized void signalChange() {
    if (waiterCount > 0) {
      notifyAll();
    }
  }

  /** Records the failure of one thread for the other. Only the first failure is kept. */
  public synchronized void recordFailure(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    signalChange();
  }

  public synchronized @Nullable Throwable getFailure() {
    return failure;
  }

  /** Throws the recorded failure, if any. A checked one is wrapped in a ShovelerException. */
  public synchronized void throwIfFailed() {
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
      throw new ShovelerException(failure.toString(), failure);
    }
  }

  public synchronized boolean isClosed() {
    return closed;
  }

  /** Cancels the producer's waits. The consumer can still drain the remaining elements. */
  @Override
  public synchronized void close() {
    closed = true;
    signalChange();
  }

  private T removeFirst() {
    T element = elements.removeFirst();
    updateTotals(element, -1);
    return element;
  }

  private void updateTotals(T element, int sign) {
    sizeBytes += sign * sizeFunction.applyAsLong(element);
    recordCount += (long) sign * recordCountFunction.applyAsInt(element);
  }
}
