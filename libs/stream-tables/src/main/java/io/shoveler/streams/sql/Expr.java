package io.shoveler.streams.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A sequence of SQL terms. Postgres deparses every operator with its operands in parentheses and
 * every keyword in upper case, so the top-level terms are sufficient to decompose an expression.
 */
public record Expr(List<SqlTerm> terms) {
  public static final Expr EMPTY = new Expr(List.of());

  public Expr {
    terms = List.copyOf(terms);
  }

  public static Expr of(SqlTerm... terms) {
    return new Expr(List.of(terms));
  }

  /** Parses {@code sql}, whose brackets must be balanced. */
  public static Expr parse(String sql) {
    return format(sql);
  }

  /** Parses {@code sql}, substituting {@code parts} in order for its first {@code ?} tokens. */
  public static Expr format(String sql, Expr... parts) {
    return parseTerms(SqlLexer.tokenize(sql).iterator(), List.of(parts).iterator());
  }

  private static Expr parseTerms(Iterator<SqlLexer.SqlToken> tokens, Iterator<Expr> parts) {
    List<SqlTerm> terms = new ArrayList<>();
    while (tokens.hasNext()) {
      SqlWord word = tokens.next().word();
      if (word.isWord(")") || word.isWord("]")) {
        break;
      } else if (word.isWord("(") || word.isWord("[")) {
        terms.add(new BracketGroup(parseTerms(tokens, parts), word.isWord("[")));
      } else if (word.isWord("?") && parts.hasNext()) {
        terms.addAll(parts.next().terms);
      } else {
        terms.add(word);
      }
    }
    return new Expr(terms);
  }

  public static Expr join(String separator, List<Expr> parts) {
    List<SqlTerm> terms = new ArrayList<>();
    for (Expr part : parts) {
      if (!terms.isEmpty()) {
        terms.add(new SqlWord(separator));
      }
      terms.addAll(part.terms);
    }
    return new Expr(terms);
  }

  public String toSql() {
    return terms.stream().map(SqlTerm::toSql).collect(joining(" "));
  }

  public int size() {
    return terms.size();
  }

  public boolean isEmpty() {
    return terms.isEmpty();
  }

  /** Returns the term at {@code index}, or an empty word if {@code index} is out of range. */
  public SqlTerm getTerm(int index) {
    return index >= 0 && index < size() ? terms.get(index) : new SqlWord("");
  }

  /** Returns the contents of the bracket group at {@code index}. */
  public Expr getGroupContents(int index) {
    if (getTerm(index) instanceof BracketGroup group) {
      return group.contents();
    }
    throw new UnsupportedQueryException("the syntax of " + toSql());
  }

  /**
   * Returns the last part of the name at {@code index}, or an empty string if that term is not a
   * name.
   */
  public String getNameAt(int index) {
    return getTerm(index) instanceof SqlWord word ? word.getUnqualifiedName() : "";
  }

  public Expr slice(int fromIndex, int toIndex) {
    return new Expr(terms.subList(fromIndex, toIndex));
  }

  public Expr sliceFrom(int index) {
    return slice(Math.min(index, size()), size());
  }

  public boolean startsWith(String... words) {
    return Stream.of(words).anyMatch(getTerm(0)::isWord);
  }

  /** Returns the index of the first top-level term that is one of {@code words}, or -1. */
  public int indexOf(String... words) {
    return IntStream.range(0, size())
        .filter(i -> Stream.of(words).anyMatch(getTerm(i)::isWord))
        .findFirst()
        .orElse(-1);
  }

  public List<Expr> split(String separator) {
    List<Expr> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= size() && !isEmpty(); i++) {
      if (i == size() || getTerm(i).isWord(separator)) {
        parts.add(slice(start, i));
        start = i + 1;
      }
    }
    return parts;
  }

  /** Returns the operands of nested applications of {@code operator}, which is AND or OR. */
  public List<Expr> flattenOperands(String operator) {
    List<Expr> parts = stripParentheses().split(operator);
    return parts.size() <= 1
        ? parts
        : parts.stream().flatMap(part -> part.flattenOperands(operator).stream()).toList();
  }

  /** Returns this expression without redundant outer parentheses. */
  public Expr stripParentheses() {
    return size() == 1 && getTerm(0) instanceof BracketGroup group && !group.isQuery()
        ? group.contents().stripParentheses()
        : this;
  }

  public Expr withParentheses() {
    return of(new BracketGroup(this, false));
  }

  /** Returns the terms at every depth, in pre-order. */
  public Stream<SqlTerm> streamAllTerms() {
    return terms.stream()
        .flatMap(term ->
            Stream.concat(
                Stream.of(term), term.getChildren().stream().flatMap(Expr::streamAllTerms)));
  }

  /**
   * Applies {@code rewriter} to the contents of each top-level bracket group that is not a
   * subquery.
   */
  public Expr mapGroups(UnaryOperator<Expr> rewriter) {
    List<SqlTerm> mappedTerms = new ArrayList<>();
    for (SqlTerm term : terms) {
      mappedTerms.add(
          term instanceof BracketGroup group && !group.isQuery()
              ? new BracketGroup(rewriter.apply(group.contents()), group.squareBrackets())
              : term);
    }
    return new Expr(mappedTerms);
  }

  /** Applies {@code replacer} to each term that is not a bracket group, at every depth. */
  public Expr mapLeaves(UnaryOperator<SqlTerm> replacer) {
    List<SqlTerm> mappedTerms = new ArrayList<>();
    for (SqlTerm term : terms) {
      mappedTerms.add(
          term instanceof BracketGroup group
              ? new BracketGroup(group.contents().mapLeaves(replacer), group.squareBrackets())
              : replacer.apply(term));
    }
    return new Expr(mappedTerms);
  }
}
