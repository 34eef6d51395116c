package io.shoveler.streams.plan;

import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.FunctionCall;
import io.shoveler.streams.sql.ParsedQuery;
import io.shoveler.streams.sql.ParsedQuery.Clause;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Detects queries that rely on Postgres preserving the row order of a sorted subquery. State tables
 * are unordered, so such queries cannot be maintained incrementally.
 */
final class RowOrderAnalyzer {
  private static final Pattern ORDER_SENSITIVE_FUNCTIONS =
      Pattern.compile(".*agg(_.*)?|row_number|ntile|lag|lead|(first|last|nth)_value");

  private RowOrderAnalyzer() {}

  static UnsupportedQueryException createUnsupportedError() {
    return new UnsupportedQueryException("the order of a subquery's rows");
  }

  /**
   * Returns whether the result of {@code query} depends on the order of the rows of its FROM
   * clause.
   */
  static boolean dependsOnInputOrder(ParsedQuery query) {
    boolean limitsRows =
        query.hasAnyClause(Clause.LIMIT, Clause.OFFSET, Clause.FETCH)
            || !query.getDistinctOn().isEmpty();
    Predicate<FunctionCall> usesInputOrder =
        call ->
            ORDER_SENSITIVE_FUNCTIONS.matcher(call.function().getUnqualifiedName()).matches()
                && !hasOrderBy(call.text())
                && !(call.isWindow() && hasOrderBy(query.getClause(Clause.WINDOW)));
    return (limitsRows && !query.hasAnyClause(Clause.ORDER))
        || FunctionCall.containsCall(query.getClause(Clause.SELECT), usesInputOrder)
        || FunctionCall.containsCall(query.getClause(Clause.HAVING), usesInputOrder);
  }

  private static boolean hasOrderBy(Expr text) {
    return text.streamAllTerms().anyMatch(term -> term.isWord("ORDER"));
  }
}
