package io.shoveler.ducklake.feed;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.write.LakeContext;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Scans a table's rows at one offset, one file at a time, oldest first. */
public final class SnapshotRowScan {
  /**
   * The position from which to resume a scan. It stays valid after maintenance, because new files
   * have higher ids: a row may be read twice but is never missed. Stored as JSON.
   */
  public record RowScanCursor(
      @JsonProperty("file") long fileId, @JsonProperty("row") int rowPosition) {
    public static final RowScanCursor START = new RowScanCursor(0, 0);
  }

  /** Receives each row, with the cursor from which a resumed scan would read that row again. */
  public interface ScannedRowConsumer {
    void accept(long lakeRowId, @Nullable Object[] values, RowScanCursor cursor);
  }

  private final LakeContext lake;
  private final LakeTableSchema schema;
  private final List<InlinedRowSet> inlinedParts;
  private final List<DataFileView> files;

  SnapshotRowScan(
      LakeContext lake,
      LakeTableSchema schema,
      List<InlinedRowSet> inlinedParts,
      List<DataFileView> files) {
    this.lake = lake;
    this.schema = schema;
    this.inlinedParts = inlinedParts.stream().filter(part -> !part.isEmpty()).toList();
    this.files = files;
  }

  public LakeTableSchema getSchema() {
    return schema;
  }

  public void forEachRow(RowScanCursor startCursor, ScannedRowConsumer consumer) {
    long nextFileId = startCursor.fileId();
    for (DataFileView fileView : files) {
      long fileId = fileView.getFile().id();
      if (fileId >= startCursor.fileId()) {
        nextFileId = fileId + 1;
        FileRowSet part =
            readLiveRows(fileView, fileId == startCursor.fileId() ? startCursor.rowPosition() : 0);
        if (!part.isEmpty()) {
          part.readRows(
              lake,
              schema.columns(),
              (lakeRowId, values, origin) ->
                  consumer.accept(lakeRowId, values, new RowScanCursor(fileId, origin)));
        }
      }
    }
    RowScanCursor cursorAfterFiles = new RowScanCursor(nextFileId, 0);
    inlinedParts.forEach(part ->
        part.readRows(
            lake,
            schema.columns(),
            (lakeRowId, values, _) -> consumer.accept(lakeRowId, values, cursorAfterFiles)));
  }

  /** Returns an arbitrary row as an insert, or empty if the table has no rows. */
  public Optional<RowChange> findAnyRow() {
    List<RowChange> foundRows = new ArrayList<>();
    for (Iterator<RowVersionSet> parts = streamParts().iterator();
        foundRows.isEmpty() && parts.hasNext(); ) {
      try (DuckDbSession session = lake.openSession()) {
        String query =
            "FROM (" + parts.next().buildSelectSql(session, schema.columns()) + ") LIMIT 1";
        RowVersionSet.readQueryRows(
            session,
            schema.columns(),
            query,
            (lakeRowId, values, _) -> foundRows.add(new RowChange(lakeRowId, null, values)));
      }
    }
    return foundRows.stream().findFirst();
  }

  /** Returns the non-empty row sets. Each file's deletes are read lazily. */
  Stream<RowVersionSet> streamParts() {
    return Stream.<RowVersionSet>concat(
            inlinedParts.stream(), files.stream().map(fileView -> readLiveRows(fileView, 0)))
        .filter(part -> !part.isEmpty());
  }

  private FileRowSet readLiveRows(DataFileView fileView, int firstPosition) {
    try (DuckDbSession session = lake.openSession()) {
      RoaringBitmap rowPositions = fileView.readUndeletedPositions(session);
      rowPositions.remove(0L, firstPosition);
      return fileView.selectRows(rowPositions, -1);
    }
  }
}
