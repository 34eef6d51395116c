package io.shoveler.streams.compiler;

import static java.util.stream.Collectors.toSet;

import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.streams.sql.SqlLexer;
import io.shoveler.streams.sql.SqlLexer.SqlToken;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lexical analysis of a query's original text, before Postgres has parsed it. */
public final class QueryText {
  /** The schemas in which an unqualified table name is resolved, in order. */
  private static final List<String> SEARCH_PATH = List.of("public", "main");

  /** Matches the special date and time inputs that Postgres resolves against the current time. */
  static final Pattern RELATIVE_TIME_WORD =
      Pattern.compile("(?i:\\b(now|today|tomorrow|yesterday)\\b)");

  private final String text;
  private final List<SqlToken> tokens;

  public QueryText(String text) {
    this.text = text;
    List<SqlToken> allTokens = SqlLexer.tokenize(text);
    boolean endsWithSemicolon = !allTokens.isEmpty() && allTokens.getLast().word().isWord(";");
    tokens = allTokens.subList(0, allTokens.size() - (endsWithSemicolon ? 1 : 0));
  }

  /**
   * Returns whether the unqualified name of {@code table} resolves to that table among {@code
   * candidates}.
   */
  static boolean resolvesUnqualified(TableName table, Set<TableName> candidates) {
    return SEARCH_PATH.stream()
        .map(schema -> new TableName(schema, table.name()))
        .filter(candidates::contains)
        .limit(1)
        .anyMatch(table::equals);
  }

  /** Counts the matches of {@link #RELATIVE_TIME_WORD} in string literals. */
  long countRelativeTimeWords() {
    return tokens.stream()
        .map(SqlToken::word)
        .filter(word -> word.getNameParts().isEmpty())
        .flatMap(word -> RELATIVE_TIME_WORD.matcher(word.toSql()).results())
        .count();
  }

  /** Returns every identifier in the query, regardless of the kind of object that it names. */
  public Set<String> getIdentifiers() {
    return tokens.stream().flatMap(token -> token.word().getNameParts().stream()).collect(toSet());
  }

  /**
   * Returns whether a name in the query may refer to {@code table}. A table outside {@code public}
   * and DuckDB's {@code main} must be schema-qualified.
   */
  public boolean mayReference(TableName table) {
    return tokens.stream()
        .map(token -> token.word().getNameParts())
        .anyMatch(parts ->
            startsWithTableName(parts, table)
                || (SEARCH_PATH.contains(table.schema()) && parts.equals(List.of(table.name()))));
  }

  private static boolean startsWithTableName(List<String> parts, TableName table) {
    return parts.size() >= 2 && table.equals(new TableName(parts.get(0), parts.get(1)));
  }

  /**
   * Returns whether the query has a {@code *} that expands to columns, or a keyword that implies
   * one.
   */
  boolean hasStar() {
    return IntStream.range(1, tokens.size())
        .anyMatch(i ->
            isPrecededBy(i, "table", "natural")
                || (tokens.get(i).word().isWord("*")
                    && isPrecededBy(i, "select", "distinct", "all", ",", "."))
                || (isPrecededBy(i, "*") && isPrecededBy(i + 1, "from", ",")));
  }

  /**
   * Wraps the query in a subquery, where only a single SELECT is valid, and replaces qualified
   * table names with their {@code placeholders}.
   */
  public String wrapAsSubquery(Map<TableName, TableName> placeholders) {
    requireSingleQuery();
    StringBuilder sql = new StringBuilder("SELECT * FROM (");
    Set<String> aliases = getUnqualifiedNames();
    int copiedLength = 0;
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      List<String> parts = token.word().getNameParts();
      TableName placeholder =
          parts.size() < 2 ? null : placeholders.get(new TableName(parts.get(0), parts.get(1)));
      if (placeholder != null
          && (parts.size() > 2
              || isPrecededBy(i, "from", "join")
              || !aliases.contains(parts.get(0)))) {
        sql.append(text, copiedLength, token.start()).append(placeholder.toSql());
        parts.stream().skip(2).forEach(part -> sql.append('.').append(Sql.quoteIdentifier(part)));
        copiedLength = token.end();
      }
    }
    return sql.append(text, copiedLength, tokens.getLast().end()).append(") query").toString();
  }

  /** Returns the names that occur unqualified. They can be tables or aliases, but never schemas. */
  private Set<String> getUnqualifiedNames() {
    return tokens.stream()
        .map(token -> token.word().getNameParts())
        .filter(parts -> parts.size() == 1)
        .map(parts -> parts.getFirst())
        .collect(toSet());
  }

  private boolean isPrecededBy(int tokenIndex, String... words) {
    return tokenIndex > 0
        && Stream.of(words).anyMatch(tokens.get(tokenIndex - 1).word().toSql()::equalsIgnoreCase);
  }

  private void requireSingleQuery() {
    int depth = 0;
    boolean isSingleQuery =
        !tokens.isEmpty()
            && tokens.getFirst().word().toSql().matches("(?i)select|with|values|table|\\(");
    for (SqlToken token : tokens) {
      depth += token.word().isWord("(") ? 1 : token.word().isWord(")") ? -1 : 0;
      isSingleQuery &= depth >= 0 && !token.word().isWord(";");
    }
    if (!isSingleQuery || depth != 0 || text.indexOf(0) >= 0) {
      throw new InvalidQueryException(
          "the query must be a single SELECT, with balanced parentheses", false);
    }
  }
}
