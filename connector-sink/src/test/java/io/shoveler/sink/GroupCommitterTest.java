package io.shoveler.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.sink.config.BatchLimits;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests batching, fencing and failure handling against a fake target, with a manual clock. */
@Timeout(30)
final class GroupCommitterTest {
  private static final KafkaPartition ORDERS = new KafkaPartition("orders", 0);
  private static final KafkaPartition USERS = new KafkaPartition("users", 0);
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(2);
  private static final int MAX_RECORDS = 3;

  private final AtomicLong nowNanos = new AtomicLong();
  private final FakeCommitTarget target = new FakeCommitTarget();
  private final GroupCommitter committer =
      new GroupCommitter(
          "test",
          target,
          new BatchLimits(MAX_RECORDS, Long.MAX_VALUE, COMMIT_INTERVAL),
          new Ticker() {
            @Override
            public long read() {
              return nowNanos.get();
            }
          });

  @AfterEach
  void closeCommitter() {
    committer.close();
    assertThat(target.closed).isTrue();
  }

  @Test
  void groupsRecordsWithinCommitInterval() throws InterruptedException {
    enqueueRecords(ORDERS, 0);
    assertThat(target.batches.take()).containsExactly(0L);
    enqueueRecords(ORDERS, 1);
    enqueueRecords(USERS, 7);

    assertThat(committer.flushAndGetCommittedOffsets()).isEqualTo(Map.of(ORDERS, 2L, USERS, 8L));
    assertThat(target.batches).containsExactly(List.of(1L, 7L));
  }

  @Test
  void commitsAfterCommitInterval() throws InterruptedException {
    enqueueRecords(ORDERS, 0);
    assertThat(target.batches.take()).containsExactly(0L);
    nowNanos.addAndGet(COMMIT_INTERVAL.toNanos());
    enqueueRecords(ORDERS, 1);

    assertThat(target.batches.take()).containsExactly(1L);
  }

  @Test
  void commitsFullBatchesWithoutDelay() throws InterruptedException {
    enqueueRecords(ORDERS, 0, 1, 2, 3, 4, 5, 6);

    assertThat(target.batches.take()).containsExactly(0L, 1L, 2L);
    assertThat(target.batches.take()).containsExactly(3L, 4L, 5L);
    assertThat(committer.awaitCapacity()).isTrue();
    assertThat(committer.flushAndGetCommittedOffsets()).isEqualTo(Map.of(ORDERS, 7L));
    assertThat(target.batches).containsExactly(List.of(6L));
  }

  @Test
  void reportsNoOffsetUntilCommitCompletes() throws InterruptedException {
    target.commitResult = GroupCommitterTest::blockUntilInterrupted;
    enqueueRecords(ORDERS, 0);
    assertThat(target.batches.take()).containsExactly(0L);

    assertThat(committer.getCommittedOffsets()).isEmpty();
  }

  @Test
  void discardsRecordsFromFencingUntilReacquisition() {
    assertThat(committer.acquirePartitions(Set.of(ORDERS), false)).isPresent();
    target.commitResult = () -> false;
    enqueueRecords(ORDERS, 10, 11, 12, 13);
    assertThat(committer.flushAndGetCommittedOffsets()).isEmpty();
    target.commitResult = () -> true;
    enqueueRecords(ORDERS, 14);
    assertThat(committer.acquirePartitions(Set.of(USERS), false)).isPresent();
    assertThat(committer.isFenced()).isTrue();

    assertThat(committer.acquirePartitions(Set.of(ORDERS, USERS), true)).isPresent();
    assertThat(committer.isFenced()).isFalse();
    enqueueRecords(ORDERS, 10);
    assertThat(committer.flushAndGetCommittedOffsets()).isEqualTo(Map.of(ORDERS, 11L, USERS, 10L));
    assertThat(target.batches).containsExactly(List.of(10L, 11L, 12L), List.of(10L));
  }

  @Test
  void detectsLostCommitsDuringMaintenance() {
    enqueueRecords(ORDERS, 0);
    assertThat(committer.flushAndGetCommittedOffsets()).isEqualTo(Map.of(ORDERS, 1L));
    nowNanos.addAndGet(Duration.ofSeconds(5).toNanos());
    enqueueRecords(ORDERS, 1);

    assertThat(committer.flushAndGetCommittedOffsets()).isEmpty();
    assertThat(committer.isFenced()).isTrue();
    assertThat(target.batches).containsExactly(List.of(0L));
  }

  @Test
  void doesNotAdvanceParkedPartition() {
    target.parkedPartitions = Set.of(USERS);
    enqueueRecords(ORDERS, 0);
    enqueueRecords(USERS, 0);

    assertThat(committer.flushAndGetCommittedOffsets()).isEqualTo(Map.of(ORDERS, 1L));
    assertThat(committer.getParkedPartitions()).containsExactly(USERS);
  }

  @Test
  void commitsPendingRecordsBeforeReleasingPartition() {
    enqueueRecords(ORDERS, 0);
    enqueueRecords(USERS, 7);
    committer.releasePartitions(Set.of(USERS));

    assertThat(target.batches.stream().flatMap(List::stream)).containsExactly(0L, 7L);
    assertThat(committer.getCommittedOffsets()).isEqualTo(Map.of(ORDERS, 1L));
  }

  @Test
  void reportsCommitFailureOnTaskThread() {
    RuntimeException failure = new IllegalStateException("disk full");
    target.commitResult =
        () -> {
          throw failure;
        };
    enqueueRecords(ORDERS, 0);

    assertThat(committer.flushAndGetCommittedOffsets()).isEmpty();
    assertThatThrownBy(committer::awaitCapacity)
        .isInstanceOf(ConnectException.class)
        .hasMessage("disk full")
        .hasCause(failure);
    committer.releasePartitions(Set.of(ORDERS));
  }

  private void enqueueRecords(KafkaPartition partition, long... offsets) {
    committer.enqueueRecords(
        LongStream.of(offsets)
            .mapToObj(offset -> new DecodedRecord(partition, offset, List.of(), null))
            .toList());
  }

  private static boolean blockUntilInterrupted() {
    try {
      new CountDownLatch(1).await();
      return true;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Stores offset 10 for every partition, and has lost its commits whenever it is asked. */
  private static final class FakeCommitTarget implements CommitTarget {
    final BlockingQueue<List<Long>> batches = new LinkedBlockingQueue<>();
    volatile BooleanSupplier commitResult = () -> true;
    volatile Set<KafkaPartition> parkedPartitions = Set.of();
    volatile boolean closed;

    @Override
    public Map<KafkaPartition, StoredOffset> acquirePartitions(
        Collection<KafkaPartition> partitions) {
      return Maps.toMap(
          Sets.difference(Set.copyOf(partitions), parkedPartitions),
          _ -> new StoredOffset(10L, null));
    }

    @Override
    public Set<KafkaPartition> getParkedPartitions() {
      return parkedPartitions;
    }

    @Override
    public boolean commitBatch(List<DecodedRecord> batch) {
      batches.add(batch.stream().map(DecodedRecord::offset).toList());
      return commitResult.getAsBoolean();
    }

    @Override
    public boolean runMaintenance(Map<KafkaPartition, Long> committedOffsets) {
      return committedOffsets.isEmpty();
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
