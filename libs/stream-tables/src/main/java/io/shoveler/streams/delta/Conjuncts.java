package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.List;

/** Decomposes predicates into conjuncts, so that each can be pushed down as far as possible. */
public final class Conjuncts {
  private Conjuncts() {}

  /**
   * Returns the conjuncts of {@code condition}, plus those that are common to every disjunct of an
   * OR.
   */
  public static List<Expr> of(Expr condition) {
    List<Expr> conjuncts = new ArrayList<>();
    for (Expr conjunct : condition.flattenOperands("AND")) {
      List<List<Expr>> disjuncts = splitDisjuncts(conjunct);
      if (disjuncts.size() > 1) {
        disjuncts.getFirst().stream()
            .filter(part -> disjuncts.stream().allMatch(disjunct -> disjunct.contains(part)))
            .forEach(conjuncts::add);
      }
      conjuncts.add(conjunct);
    }
    return conjuncts;
  }

  /**
   * Returns the filter on {@code input} that a disjunction implies, or an empty list unless every
   * disjunct constrains {@code input}.
   */
  static List<Expr> deriveImpliedFilter(Expr condition, RelationalOperator input) {
    List<Expr> impliedDisjuncts = new ArrayList<>();
    for (List<Expr> disjunct : splitDisjuncts(condition)) {
      List<Expr> coveredConjuncts =
          disjunct.stream().filter(input::canEvaluate).map(Expr::withParentheses).toList();
      if (coveredConjuncts.isEmpty()) {
        return List.of();
      }
      impliedDisjuncts.add(Expr.join("AND", coveredConjuncts).withParentheses());
    }
    return List.of(Expr.join("OR", impliedDisjuncts));
  }

  private static List<List<Expr>> splitDisjuncts(Expr condition) {
    return condition.flattenOperands("OR").stream()
        .map(disjunct -> disjunct.flattenOperands("AND"))
        .toList();
  }
}
