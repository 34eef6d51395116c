package io.shoveler.engine.target;

import java.util.BitSet;
import java.util.List;

/** A table that can close current row versions, and so free their ids, without reading them. */
public interface InPlaceVersionCloser extends TargetTable {
  /**
   * Appends each stored row's position to its id, and sets its trailing columns. A stored row whose
   * position equals the given one is not changed.
   *
   * @param rows distinct rows, of which only the id, the position and the trailing columns are used
   * @param firstColumnIndex the index of the first column to set
   * @return the indexes in {@code rows} of the rows that were changed
   */
  BitSet closeVersions(List<MirrorRow> rows, int firstColumnIndex);
}
