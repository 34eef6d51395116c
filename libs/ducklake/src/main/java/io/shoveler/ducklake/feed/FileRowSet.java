package io.shoveler.ducklake.feed;

import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.types.LakeColumn;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of a file at {@code rowPositions} that were inserted after {@code afterSnapshotId}, up
 * to and including {@code upToSnapshotId}.
 */
record FileRowSet(
    DataFile file, RoaringBitmap rowPositions, long afterSnapshotId, long upToSnapshotId)
    implements RowVersionSet {
  @Override
  public boolean isEmpty() {
    return rowPositions.isEmpty();
  }

  @Override
  public boolean requiresDuckDb(List<LakeColumn> columns) {
    return true;
  }

  @Override
  public String buildSelectSql(DuckDbSession session, List<LakeColumn> columns) {
    return "FROM (%s) WHERE %s BETWEEN %s AND %s"
        .formatted(
            FileScanQueries.buildRowQuery(session, file, columns, rowPositions),
            LakeColumn.SNAPSHOT_ID.getAlias(),
            afterSnapshotId + 1,
            upToSnapshotId);
  }
}
