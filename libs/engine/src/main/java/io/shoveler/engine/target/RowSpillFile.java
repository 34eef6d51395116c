package io.shoveler.engine.target;

import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Rows spilled to a temporary file, so that a table can be modified based on the results of a scan
 * of it.
 */
public final class RowSpillFile implements AutoCloseable {
  private final TableLayout layout;
  private final Path file;

  /**
   * Spills the rows of {@code table} whose position is below {@code limit} and that match {@code
   * filter}.
   */
  public RowSpillFile(
      TargetTable table, TableLayout layout, Position limit, Predicate<MirrorRow> filter) {
    this.layout = layout;
    try {
      file = Files.createTempFile("shoveler-rows-", ".jsonl");
    } catch (IOException e) {
      throw createSpillError(e);
    }
    boolean succeeded = false;
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      table.scanRowsBelow(
          limit,
          row -> {
            if (filter.test(row)) {
              writeRow(out, row);
            }
          });
      out.flush();
      succeeded = true;
    } catch (IOException e) {
      throw createSpillError(e);
    } finally {
      if (!succeeded) {
        close();
      }
    }
  }

  public void forEachBatch(Consumer<List<MirrorRow>> consumer) {
    try (Stream<String> lines = Files.lines(file)) {
      RowBatcher.forEachBatch(
          rows ->
              lines.forEach(
                  line -> rows.accept(Json.deserialize(line, TextEncodedRow.class).toRow(layout))),
          consumer);
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  @Override
  public void close() {
    try {
      Files.delete(file);
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  private void writeRow(BufferedWriter out, MirrorRow row) {
    try {
      out.append(Json.serialize(TextEncodedRow.of(layout, row))).append('\n');
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  private ShovelerException createSpillError(IOException cause) {
    return new TransientException(
        "Cannot spill the rows of table "
            + layout.name()
            + " to a temporary file: "
            + cause
            + ". Free disk space in java.io.tmpdir, or set it to another directory.",
        cause);
  }
}
