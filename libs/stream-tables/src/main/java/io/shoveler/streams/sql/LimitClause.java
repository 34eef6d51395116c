package io.shoveler.streams.sql;

import io.shoveler.streams.sql.ParsedQuery.Clause;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The LIMIT, OFFSET and FETCH clauses of a query. {@code count} and {@code offset} are SQL
 * expressions; a NULL count means no limit.
 */
public record LimitClause(String count, String offset, boolean withTies) {
  public static final LimitClause FIRST_ROW = new LimitClause("1", "0", false);

  public static Optional<LimitClause> of(ParsedQuery query) {
    if (!query.hasAnyClause(Clause.LIMIT, Clause.OFFSET, Clause.FETCH)) {
      return Optional.empty();
    }
    // Postgres deparses FETCH only as FETCH FIRST n ROWS WITH TIES.
    Expr fetch = query.getClause(Clause.FETCH);
    Expr count =
        fetch.isEmpty() ? query.getClause(Clause.LIMIT) : fetch.slice(1, fetch.indexOf("ROWS"));
    Expr offset = query.getClause(Clause.OFFSET);
    if (Stream.concat(count.streamAllTerms(), offset.streamAllTerms()).anyMatch(SqlTerm::isQuery)) {
      throw new UnsupportedQueryException("a subquery as a limit");
    }
    return Optional.of(
        new LimitClause(
            count.isEmpty() || count.startsWith("ALL") ? "NULL" : count.toSql(),
            offset.isEmpty() ? "0" : offset.toSql(),
            !fetch.isEmpty()));
  }

  /** Returns a limit without an offset that also includes the rows that this one skips. */
  public LimitClause withOffsetRowsIncluded() {
    return new LimitClause(
        "nullif(least((%s)::int8::numeric + coalesce((%s)::int8, 0), 1e18), 1e18)"
            .formatted(count, offset),
        "0",
        withTies);
  }

  public String toSql() {
    return "OFFSET (%s) FETCH FIRST (%s) ROWS %s"
        .formatted(offset, count, withTies ? "WITH TIES" : "ONLY");
  }
}
