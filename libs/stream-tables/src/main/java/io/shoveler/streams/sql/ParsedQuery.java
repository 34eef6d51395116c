package io.shoveler.streams.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A query, split into its clauses. */
public final class ParsedQuery {
  public enum Clause {
    WITH,
    SELECT,
    FROM,
    WHERE,
    GROUP,
    HAVING,
    WINDOW,
    ORDER,
    OFFSET,
    LIMIT,
    FETCH
  }

  private static final String[] SET_OPERATORS = {"UNION", "INTERSECT", "EXCEPT"};

  private final Expr text;
  private final Map<Clause, Expr> clauses = new LinkedHashMap<>();
  private final Expr body;

  public ParsedQuery(Expr text) {
    this.text = text;
    if (text.indexOf("FOR") >= 0 && !text.getTerm(text.indexOf("FOR") - 1).isWord("COLLATION")) {
      throw new UnsupportedQueryException("a locking clause");
    }
    int start = text.startsWith("WITH") ? findWithClauseEnd(text) : 0;
    int tailIndex = text.indexOf("ORDER", "OFFSET", "LIMIT", "FETCH");
    body = text.slice(start, tailIndex < 0 ? text.size() : tailIndex);
    if (start > 0) {
      clauses.put(Clause.WITH, text.slice(1, start));
    }
    if (isSelect()) {
      splitClauses(body, Clause.SELECT, Clause.WINDOW);
    }
    splitClauses(text.sliceFrom(start + body.size()), Clause.ORDER, Clause.FETCH);
  }

  /**
   * Returns the index after the WITH clause. Each CTE ends with its subquery, and a comma precedes
   * the next CTE.
   */
  private static int findWithClauseEnd(Expr text) {
    if (text.getTerm(1).isWord("RECURSIVE")) {
      throw new UnsupportedQueryException("WITH RECURSIVE");
    }
    int end = 1;
    while (!text.getTerm(end - 1).isQuery() || text.getTerm(end).isWord(",")) {
      end++;
    }
    return end;
  }

  /** Counts the unqualified occurrences of {@code name}, at any depth. */
  public long countReferences(String name) {
    return text.streamAllTerms()
        .filter(t -> t instanceof SqlWord w && w.getNameParts().equals(List.of(name)))
        .count();
  }

  private void splitClauses(Expr part, Clause first, Clause last) {
    int end = part.size();
    for (int i = end - 1; i >= 0; i--) {
      for (Clause clause : EnumSet.range(first, last)) {
        boolean takesBy = clause == Clause.GROUP || clause == Clause.ORDER;
        if (part.getTerm(i).isWord(clause.name())
            && takesBy == part.getTerm(i + 1).isWord("BY")
            && !(clause == Clause.FROM && part.getTerm(i - 1).isWord("ROWS"))) {
          clauses.put(clause, part.slice(i + (takesBy ? 2 : 1), end));
          end = i;
        }
      }
    }
  }

  /** Returns the query without its WITH, ORDER BY, LIMIT, OFFSET and FETCH clauses. */
  public Expr getBody() {
    return body;
  }

  public boolean isSelect() {
    return body.startsWith("SELECT") && indexOfLastSetOperator() < 0;
  }

  /** Returns the index in the body of the set operator that is applied last, or -1. */
  public int indexOfLastSetOperator() {
    return IntStream.range(0, body.size())
        .filter(i -> body.sliceFrom(i).startsWith(SET_OPERATORS))
        .max()
        .orElse(-1);
  }

  public boolean hasAnyClause(Clause... candidates) {
    return Stream.of(candidates).anyMatch(clauses::containsKey);
  }

  /**
   * Returns the contents of {@code clause} without its keywords, or an empty expression if it is
   * absent.
   */
  public Expr getClause(Clause clause) {
    return clauses.getOrDefault(clause, Expr.EMPTY);
  }

  /** Returns the clauses after WHERE, including their keywords. */
  public Expr getClausesAfterWhere() {
    int length = 0;
    for (Clause clause : EnumSet.range(Clause.GROUP, Clause.FETCH)) {
      int keywordCount = clause == Clause.GROUP || clause == Clause.ORDER ? 2 : 1;
      length += hasAnyClause(clause) ? keywordCount + getClause(clause).size() : 0;
    }
    return text.sliceFrom(text.size() - length);
  }

  public boolean isDistinct() {
    return getClause(Clause.SELECT).startsWith("DISTINCT");
  }

  public List<Expr> getDistinctOn() {
    Expr select = getClause(Clause.SELECT);
    return isDistinct() && select.getTerm(1).isWord("ON")
        ? select.getGroupContents(2).split(",")
        : List.of();
  }

  /** An entry of the select list. */
  public record SelectItem(Expr value, String name) {}

  public List<SelectItem> getSelectItems() {
    int start = !getDistinctOn().isEmpty() ? 3 : isDistinct() ? 1 : 0;
    List<SelectItem> items = new ArrayList<>();
    for (Expr item : getClause(Clause.SELECT).sliceFrom(start).split(",")) {
      int lastIndex = item.size() - 1;
      items.add(
          item.getTerm(lastIndex - 1).isWord("AS")
              ? new SelectItem(item.slice(0, lastIndex - 1), item.getNameAt(lastIndex))
              : new SelectItem(
                  item,
                  lastIndex == 0 && !item.getNameAt(0).isEmpty() ? item.getNameAt(0) : "?column?"));
    }
    return items;
  }
}
