package io.shoveler.engine.merge;

import static io.shoveler.core.change.UnavailableValue.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.engine.merge.MergeFixture.PartitionedChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the mirror converges on the source's rows, for seeded random histories. */
final class MergeConvergenceTest {
  private static final int SEED_COUNT = 50;
  private static final int STATEMENT_COUNT = 40;
  private static final int KEY_COUNT = 6;
  private static final int PARTITION_COUNT = 4;

  @ParameterizedTest
  @CsvSource({"SHOVELER, false", "SHOVELER, true", "DEBEZIUM, false", "LSN_ONLY, false"})
  void convergesOnAnyPermutationAndDuplicationOfCompleteRows(
      RecordFormat format, boolean softDelete) {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      Random random = new Random(seed);
      MergeFixture mirror = new MergeFixture(format, softDelete);
      Map<Long, List<Object>> sourceRows = new TreeMap<>();
      List<PartitionedChange> deliveries = new ArrayList<>();
      for (ChangeEvent change : generateChanges(random, mirror, sourceRows, false)) {
        do {
          deliveries.add(new PartitionedChange(random.nextInt(PARTITION_COUNT), change));
        } while (random.nextInt(3) == 0);
      }
      Collections.shuffle(deliveries, random);

      commitInRandomBatches(random, mirror, deliveries, seed);

      assertThat(mirror.getLiveRowsById()).as("seed %d", seed).isEqualTo(sourceRows);
    }
  }

  /** An omitted TOAST value needs its row's changes in order, as a Kafka partition keeps them. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void convergesOnAnyInterleavingAndReplayOfPartitionsWithOmittedValues(boolean softDelete) {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      Random random = new Random(seed);
      MergeFixture mirror = new MergeFixture(RecordFormat.SHOVELER, softDelete);
      Map<Long, List<Object>> sourceRows = new TreeMap<>();
      List<ChangeEvent> changes = generateChanges(random, mirror, sourceRows, true);

      commitInRandomBatches(random, mirror, interleavePartitions(random, changes), seed);

      assertThat(mirror.getLiveRowsById()).as("seed %d", seed).isEqualTo(sourceRows);
      assertThat(mirror.store.waitingChanges).as("seed %d", seed).isEmpty();
    }
  }

  /** Runs random statements on {@code sourceRows}, and returns their changes in commit order. */
  private static List<ChangeEvent> generateChanges(
      Random random, MergeFixture mirror, Map<Long, List<Object>> sourceRows, boolean omitsValues) {
    List<ChangeEvent> changes = new ArrayList<>();
    for (long lsn = 1; lsn <= STATEMENT_COUNT; lsn++) {
      long id = 1L + random.nextInt(KEY_COUNT);
      long newId = 1L + random.nextInt(KEY_COUNT);
      String title = "title " + lsn;
      String body = "body " + lsn;
      List<Object> oldRow = sourceRows.get(id);
      if (random.nextInt(STATEMENT_COUNT) == 0) {
        sourceRows.clear();
        changes.add(mirror.createTruncate(lsn));
      } else if (oldRow == null) {
        sourceRows.put(id, List.of(title, body));
        changes.add(mirror.createInsert(lsn, id, title, body));
      } else if (random.nextInt(4) == 0) {
        sourceRows.remove(id);
        changes.add(mirror.createDelete(lsn, id));
      } else if (!sourceRows.containsKey(newId)) {
        sourceRows.remove(id);
        sourceRows.put(newId, List.of(title, oldRow.get(1)));
        changes.add(
            omitsValues ? mirror.createKeyUpdateDelete(lsn, id) : mirror.createDelete(lsn, id));
        changes.add(
            omitsValues
                ? mirror.createKeyUpdateInsert(lsn, newId, title)
                : mirror.createInsert(lsn, newId, title, oldRow.get(1)));
      } else {
        boolean omitsBody = omitsValues && random.nextBoolean();
        sourceRows.put(id, List.of(title, omitsBody ? oldRow.get(1) : body));
        changes.add(mirror.createUpdate(lsn, id, title, omitsBody ? UNCHANGED : body));
      }
    }
    return changes;
  }

  /** Partitions {@code changes} by key, and reads the partitions in random order with rewinds. */
  private static List<PartitionedChange> interleavePartitions(
      Random random, List<ChangeEvent> changes) {
    List<List<ChangeEvent>> partitions = new ArrayList<>();
    for (int i = 0; i < PARTITION_COUNT; i++) {
      int partition = i;
      partitions.add(
          changes.stream().filter(change -> selectPartition(change) == partition).toList());
    }
    int[] nextIndexes = new int[PARTITION_COUNT];
    List<PartitionedChange> deliveries = new ArrayList<>();
    for (int remainingCount = changes.size(); remainingCount > 0; ) {
      int partition = random.nextInt(PARTITION_COUNT);
      if (random.nextInt(20) == 0) {
        int replayCount = random.nextInt(nextIndexes[partition] + 1);
        nextIndexes[partition] -= replayCount;
        remainingCount += replayCount;
      }
      for (int count = random.nextInt(8);
          count > 0 && nextIndexes[partition] < partitions.get(partition).size();
          count--) {
        deliveries.add(
            new PartitionedChange(
                partition, partitions.get(partition).get(nextIndexes[partition]++)));
        remainingCount--;
      }
    }
    return deliveries;
  }

  private static int selectPartition(ChangeEvent change) {
    Object[] row = change.after() == null ? change.before() : change.after();
    return row == null ? 0 : (int) ((Long) row[0] % PARTITION_COUNT);
  }

  private static void commitInRandomBatches(
      Random random, MergeFixture mirror, List<PartitionedChange> deliveries, int seed) {
    try {
      for (int start = 0; start < deliveries.size(); ) {
        int end = Math.min(deliveries.size(), start + 1 + random.nextInt(10));
        mirror.commitBatch(deliveries.subList(start, end));
        start = end;
      }
    } catch (RuntimeException e) {
      throw new AssertionError("The merge failed with seed " + seed, e);
    }
  }
}
