package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.List;

/** A state table that supports index lookups of an operator's rows. */
interface IndexedRelation {
  /**
   * Returns a subquery for the rows that satisfy {@code conditions}, which reference the columns of
   * an outer row. It returns each row's weight as {@code w}, and a deterministic sort key as {@code
   * h}. OFFSET 0 keeps it an index lookup for each outer row.
   */
  String buildLookupSql(JoinKeys joinKeys, List<Expr> conditions);
}
