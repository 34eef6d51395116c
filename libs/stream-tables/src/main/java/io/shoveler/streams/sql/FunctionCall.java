package io.shoveler.streams.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A function call, with the clauses that only aggregates and window functions have.
 *
 * @param text the complete call
 * @param function the function name as deparsed
 * @param filter the FILTER condition, or empty
 * @param window the window after OVER, or empty
 */
public record FunctionCall(Expr text, SqlWord function, Expr arguments, Expr filter, Expr window) {
  /**
   * Replaces each call for which {@code replacer} returns an expression. Does not descend into
   * subqueries.
   */
  public static Expr replaceCalls(Expr expr, Function<FunctionCall, Optional<Expr>> replacer) {
    List<SqlTerm> terms = new ArrayList<>();
    int i = 0;
    while (i < expr.size()) {
      Optional<FunctionCall> call = parseLeadingCall(expr.sliceFrom(i));
      Optional<Expr> replacement = call.flatMap(replacer);
      if (replacement.isPresent()) {
        terms.addAll(replacement.get().terms());
        i += call.orElseThrow().text().size();
      } else {
        terms.addAll(
            Expr.of(expr.getTerm(i++)).mapGroups(inner -> replaceCalls(inner, replacer)).terms());
      }
    }
    return new Expr(terms);
  }

  /**
   * Returns whether {@code expr} has a call that matches {@code predicate}, outside of subqueries.
   */
  public static boolean containsCall(Expr expr, Predicate<FunctionCall> predicate) {
    Expr stripped =
        replaceCalls(
            expr, call -> predicate.test(call) ? Optional.of(Expr.EMPTY) : Optional.empty());
    return !stripped.equals(expr);
  }

  private static Optional<FunctionCall> parseLeadingCall(Expr expr) {
    if (!(expr.getTerm(0) instanceof SqlWord function
        && expr.getTerm(1) instanceof BracketGroup arguments
        && !function.getNameParts().isEmpty())) {
      return Optional.empty();
    }
    int endIndex = expr.getTerm(2).isWord("WITHIN") ? 5 : 2;
    Expr filter = Expr.EMPTY;
    if (expr.getTerm(endIndex).isWord("FILTER")) {
      filter = expr.getGroupContents(endIndex + 1).sliceFrom(1);
      endIndex += 2;
    }
    Expr window = Expr.EMPTY;
    if (expr.getTerm(endIndex).isWord("OVER")) {
      window = Expr.of(expr.getTerm(endIndex + 1));
      endIndex += 2;
    }
    return Optional.of(
        new FunctionCall(expr.slice(0, endIndex), function, arguments.contents(), filter, window));
  }

  public boolean isWindow() {
    return !window.isEmpty();
  }
}
