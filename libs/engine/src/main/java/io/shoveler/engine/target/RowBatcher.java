package io.shoveler.engine.target;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Groups a stream of rows into batches of bounded size. */
public final class RowBatcher implements Consumer<MirrorRow> {
  private static final int MAX_BATCH_ROWS = 20_000;
  private static final long MAX_BATCH_BYTES = 32 << 20;

  private final Consumer<List<MirrorRow>> consumer;
  private List<MirrorRow> batch = new ArrayList<>();
  private long batchBytes;

  private RowBatcher(Consumer<List<MirrorRow>> consumer) {
    this.consumer = consumer;
  }

  /** Passes all rows that {@code producer} emits to {@code consumer}, in batches. */
  public static void forEachBatch(
      Consumer<Consumer<MirrorRow>> producer, Consumer<List<MirrorRow>> consumer) {
    RowBatcher batcher = new RowBatcher(consumer);
    producer.accept(batcher);
    batcher.flush();
  }

  @Override
  public void accept(MirrorRow row) {
    batch.add(row);
    batchBytes += row.estimateSizeBytes();
    if (batch.size() >= MAX_BATCH_ROWS || batchBytes >= MAX_BATCH_BYTES) {
      flush();
    }
  }

  private void flush() {
    if (!batch.isEmpty()) {
      consumer.accept(batch);
      batch = new ArrayList<>();
      batchBytes = 0;
    }
  }
}
