package io.shoveler.source.postgres.wal;

import io.shoveler.core.TableName;
import io.shoveler.core.change.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message of the pgoutput protocol, version 1. */
public sealed interface WalMessage {

  /**
   * The start of a transaction.
   *
   * @param commitTimeMicros the commit time; see {@link io.shoveler.core.Temporals}
   */
  record BeginMessage(long commitLsn, long commitTimeMicros, int xid) implements WalMessage {}

  record CommitMessage(long endLsn) implements WalMessage {}

  /** The schema of a table for the changes that follow. */
  record RelationMessage(
      long oid, TableName name, boolean fullIdentity, List<RelationMessageColumn> columns)
      implements WalMessage {
    /** A column of a relation. The protocol does not include its attribute number. */
    public record RelationMessageColumn(
        String name, long typeOid, int typeModifier, boolean inIdentity) {}
  }

  /**
   * An insert, update or delete.
   *
   * @param before the complete old row or only its replica identity columns; null if those did not
   *     change
   */
  record RowChangeMessage(
      Operation operation,
      long lsn,
      long relationOid,
      @Nullable TextTuple before,
      @Nullable TextTuple after)
      implements WalMessage {}

  record TruncateMessage(long lsn, List<Long> relationOids) implements WalMessage {}

  /** A message written by {@code pg_logical_emit_message}. */
  record LogicalMessage(long lsn, boolean transactional, String prefix, byte[] content)
      implements WalMessage {}
}
