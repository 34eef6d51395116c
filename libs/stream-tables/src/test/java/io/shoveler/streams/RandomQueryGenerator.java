package io.shoveler.streams;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Generates random queries with three columns x, y and z of one type, whose results do not depend
 * on row order.
 */
final class RandomQueryGenerator {
  static final List<String> TABLES = List.of("r", "s", "u");

  /**
   * The column type and its literals. Equal values must have the same text representation, or the
   * key that a group emits is nondeterministic.
   */
  enum NumericDomain {
    INTEGERS("int", "::int", "NULL", "0", "1", "2", "3"),
    // Sums are not cast, so that a wrong scale is detected.
    DECIMALS("numeric(18, 2)", "", "NULL", "0", "0", "1", "1", "2.25", "2.25", "-3.5", "'NaN'");

    final String type;
    private final String sumCast;
    private final ImmutableList<String> literals;

    NumericDomain(String type, String sumCast, String... literals) {
      this.type = type;
      this.sumCast = sumCast;
      this.literals = ImmutableList.copyOf(literals);
    }
  }

  private final Random random;
  private final NumericDomain domain;
  private int aliasCount;

  RandomQueryGenerator(Random random, NumericDomain domain) {
    this.random = random;
    this.domain = domain;
  }

  String generateQuery(int depth) {
    String tableAlias = "t" + ++aliasCount;
    String from = " FROM " + generateFromItem(depth, tableAlias);
    return switch (random.nextInt(16)) {
      case 0 ->
          buildSelectList(
                  generateValue(tableAlias), generateValue(tableAlias), generateValue(tableAlias))
              + from
              + " WHERE "
              + generateCondition(tableAlias, tableAlias);
      case 1, 2 -> {
        String otherAlias = "t" + ++aliasCount;
        yield buildSelectList(
                pickColumn(tableAlias),
                pickColumn(otherAlias),
                generateValue(pickRandom(tableAlias, otherAlias)))
            + from
            + generateJoin(depth, tableAlias, otherAlias);
      }
      case 3 -> {
        String otherAlias = "t" + ++aliasCount;
        yield buildSelectList(
                pickColumn(tableAlias),
                generateInvertibleAggregate(pickRandom(tableAlias, otherAlias)),
                generateInvertibleAggregate(otherAlias))
            + from
            + generateJoin(depth, tableAlias, otherAlias)
            + " GROUP BY 1";
      }
      case 4 ->
          buildSelectList(
                  generateValue(tableAlias),
                  generateAggregate(tableAlias),
                  generateAggregate(tableAlias))
              + from
              + " GROUP BY 1"
              + pickRandom("", " HAVING " + generateAggregate(tableAlias) + " > 1");
      case 5 ->
          buildSelectList(
                  generateAggregate(tableAlias),
                  generateAggregate(tableAlias),
                  generateAggregate(tableAlias))
              + from;
      case 6 ->
          "(%s) %s %s (%s)"
              .formatted(
                  generateSelectAll(depth),
                  pickRandom("UNION", "INTERSECT", "EXCEPT"),
                  pickRandom("", "ALL"),
                  generateSelectAll(depth));
      case 7, 8 ->
          buildSelectList(pickColumn(tableAlias), pickColumn(tableAlias), generateValue(tableAlias))
              + from
              + " WHERE "
              + generateSubqueryPredicate(depth, tableAlias)
              + pickRandom(
                  "",
                  "",
                  " OR " + generateCondition(tableAlias, tableAlias),
                  " AND " + generateSubqueryPredicate(0, tableAlias));
      case 9 ->
          buildSelectList(
                  pickColumn(tableAlias),
                  generateScalarSubquery(depth, tableAlias),
                  castToDomain("(" + generateSubqueryPredicate(0, tableAlias) + ")::int"))
              + from;
      case 12 -> {
        String otherAlias = "t" + ++aliasCount;
        String rows =
            " FROM "
                + generateFromItem(depth, otherAlias)
                + " WHERE "
                + generateJoinCondition(tableAlias, otherAlias)
                + pickRandom("", " ORDER BY 1, 2 LIMIT 2");
        String lateral =
            "LATERAL (SELECT "
                + pickColumn(otherAlias)
                + " AS a, "
                + generateValue(tableAlias)
                + " AS b"
                + rows
                + ") l"
                + otherAlias;
        yield buildSelectList(pickColumn(tableAlias), "a", "b")
            + from
            + pickRandom(", " + lateral, " LEFT JOIN " + lateral + " ON a > 0");
      }
      case 13, 14 -> generateSnowflakeJoin(depth, tableAlias, from);
      case 10 ->
          buildSelectList(
                  pickColumn(tableAlias),
                  generateWindowCall(tableAlias),
                  generateWindowCall(tableAlias))
              + from;
      case 11 ->
          buildSelectList(pickColumn(tableAlias), pickColumn(tableAlias), generateValue(tableAlias))
                  .replace("SELECT", pickRandom("SELECT", "SELECT DISTINCT"))
              + from
              + " ORDER BY 1 DESC, 2 NULLS FIRST, 3 "
              + pickRandom("LIMIT 3", "LIMIT 4 OFFSET 2", "FETCH FIRST 2 ROWS WITH TIES", "");
      default ->
          "WITH c%1$s AS (%2$s) SELECT DISTINCT ON (a.x) a.x, a.y, b.z FROM c%1$s a %3$s JOIN c%1$s b USING (y) ORDER BY 1, 2, 3"
              .formatted(tableAlias, generateSelectAll(depth), pickRandom("", "LEFT", "FULL"));
    };
  }

  /** Joins up to four more inputs, mostly by their keys, and filters some of them. */
  private String generateSnowflakeJoin(int depth, String firstAlias, String from) {
    List<String> inputs = new ArrayList<>(List.of(firstAlias));
    StringBuilder joins = new StringBuilder(from);
    StringBuilder where = new StringBuilder(" WHERE true");
    for (int remainingJoins = 2 + random.nextInt(3); remainingJoins > 0; remainingJoins--) {
      String tableAlias = "t" + ++aliasCount;
      String parent =
          "(SELECT x, %s AS y, %s AS z FROM %s WHERE %s GROUP BY x) %s"
              .formatted(
                  generateAggregate(tableAlias),
                  generateInvertibleAggregate(tableAlias),
                  generateFromItem(0, tableAlias),
                  pickRandom("true", generateCondition(tableAlias, tableAlias)),
                  tableAlias);
      String child = pickColumn(inputs.get(random.nextInt(inputs.size())));
      joins.append(
          pickRandom(
              " JOIN %s ON %s.x = %s".formatted(parent, tableAlias, child),
              " JOIN %s %s ON %2$s.id = %s + %d"
                  .formatted(pickRandom("r", "s"), tableAlias, child, random.nextInt(6)),
              " JOIN %s ON %s = %s"
                  .formatted(generateFromItem(0, tableAlias), pickColumn(tableAlias), child)));
      inputs.add(tableAlias);
      where.append(
          pickRandom(
              "",
              " AND " + generateCondition(tableAlias, tableAlias),
              " AND " + pickColumn(tableAlias) + " IS NOT NULL"));
    }
    String[] inputAliases = inputs.toArray(String[]::new);
    where.append(
        pickRandom("", " AND " + generateSubqueryPredicate(depth, pickRandom(inputAliases))));
    return pickRandom(
        buildSelectList(
                pickColumn(pickRandom(inputAliases)),
                pickColumn(pickRandom(inputAliases)),
                generateValue(firstAlias))
            + joins
            + where,
        buildSelectList(
                pickColumn(pickRandom(inputAliases)),
                generateInvertibleAggregate(pickRandom(inputAliases)),
                generateInvertibleAggregate(firstAlias))
            + joins
            + where
            + " GROUP BY 1");
  }

  private String generateSelectAll(int depth) {
    return "SELECT x, y, z FROM " + generateFromItem(depth, "t" + ++aliasCount);
  }

  private String generateFromItem(int depth, String alias) {
    boolean nested = depth > 0 && random.nextInt(3) > 0;
    return (nested ? "(" + generateQuery(depth - 1) + ")" : TABLES.get(random.nextInt(3)))
        + " "
        + alias;
  }

  private String generateJoin(int depth, String left, String right) {
    String joinType = pickRandom("INNER", "LEFT", "RIGHT", "FULL");
    // Postgres requires an equality condition for a full join.
    String on =
        joinType.equals("FULL")
            ? pickColumn(left) + " = " + pickColumn(right)
            : generateJoinCondition(left, right);
    return " "
        + joinType
        + " JOIN "
        + generateFromItem(depth, right)
        + " ON "
        + on
        + pickRandom("", " AND " + generateCondition(left, right));
  }

  private String generateSubqueryPredicate(int depth, String outerAlias) {
    String tableAlias = "t" + ++aliasCount;
    String from = " FROM " + generateFromItem(depth - 1, tableAlias);
    String where = " WHERE " + generateJoinCondition(outerAlias, tableAlias);
    String trailingClauses = from + pickRandom("", where);
    return switch (random.nextInt(7)) {
      case 0, 1 -> pickRandom("", "NOT ") + "EXISTS (SELECT" + from + where + ")";
      case 2 ->
          generateValue(outerAlias)
              + pickRandom(" IN", " NOT IN")
              + " (SELECT "
              + generateValue(tableAlias)
              + trailingClauses
              + ")";
      case 3 ->
          "(%s, %s) %s IN (SELECT %s, %s%s)"
              .formatted(
                  pickColumn(outerAlias),
                  pickColumn(outerAlias),
                  pickRandom("", "NOT"),
                  pickColumn(tableAlias),
                  pickColumn(tableAlias),
                  trailingClauses);
      case 4 ->
          pickColumn(outerAlias)
              + pickRandom(" > ANY", " >= ALL")
              + " (SELECT "
              + pickColumn(tableAlias)
              + trailingClauses
              + ")";
      case 5 ->
          "EXISTS (SELECT"
              + from
              + where
              + " AND "
              + generateSubqueryPredicate(0, pickRandom(tableAlias, outerAlias))
              + ")";
      default ->
          pickColumn(outerAlias)
              + pickRandom(" < ", " = ", " >= ")
              + generateScalarSubquery(depth, outerAlias);
    };
  }

  private String generateScalarSubquery(int depth, String outerAlias) {
    String tableAlias = "t" + ++aliasCount;
    String trailingClauses =
        " FROM "
            + generateFromItem(depth - 1, tableAlias)
            + pickRandom("", " WHERE " + generateJoinCondition(outerAlias, tableAlias));
    return pickRandom(
        "(SELECT " + generateAggregate(tableAlias) + trailingClauses + ")",
        "(SELECT "
            + generateInvertibleAggregate(tableAlias)
            + " + "
            + pickColumn(outerAlias)
            + trailingClauses
            + ")",
        "(SELECT " + pickColumn(tableAlias) + trailingClauses + " ORDER BY 1 LIMIT 1)");
  }

  private String generateJoinCondition(String left, String right) {
    String equality = pickColumn(left) + " = " + pickColumn(right);
    return pickRandom(
        equality,
        equality,
        equality + " AND " + generateCondition(left, right),
        pickColumn(left) + " < " + pickColumn(right));
  }

  private String generateCondition(String leftAlias, String rightAlias) {
    return pickRandom(
        pickColumn(leftAlias) + " <> " + pickColumn(rightAlias),
        pickColumn(leftAlias) + " <= " + generateValue(rightAlias),
        pickColumn(rightAlias) + pickRandom(" IS NULL", " IS NOT NULL", " IN (0, 2, 3)"),
        "(%s > 1 AND %s < 3 OR %s = 0)"
            .formatted(pickColumn(leftAlias), pickColumn(rightAlias), pickColumn(leftAlias)));
  }

  private String generateInvertibleAggregate(String tableAlias) {
    return pickRandom(
        castToDomain("count(*)"),
        castToDomain("count(" + pickColumn(tableAlias) + ")"),
        "sum(" + generateValue(tableAlias) + ")" + domain.sumCast,
        "sum(" + pickColumn(tableAlias) + " * 2 - " + pickColumn(tableAlias) + ")" + domain.sumCast,
        castToDomain("avg(" + pickColumn(tableAlias) + ") * 3"));
  }

  private String generateAggregate(String tableAlias) {
    return pickRandom(
        generateInvertibleAggregate(tableAlias),
        pickRandom("min(", "max(") + generateValue(tableAlias) + ")",
        castToDomain(pickRandom("count", "sum") + "(DISTINCT " + pickColumn(tableAlias) + ")"),
        castToDomain(
            "%s(%s) FILTER (WHERE %s)"
                .formatted(
                    pickRandom("count", "max"),
                    pickColumn(tableAlias),
                    generateCondition(tableAlias, tableAlias))),
        "percentile_disc(0.5) WITHIN GROUP (ORDER BY " + pickColumn(tableAlias) + ")",
        castToDomain("bit_xor(hashtext(" + pickColumn(tableAlias) + "::text)) & 3"));
  }

  private String generateWindowCall(String tableAlias) {
    return castToDomain(
        "%s OVER (%s ORDER BY %s)"
            .formatted(
                pickRandom("rank()", "sum(" + pickColumn(tableAlias) + ")"),
                pickRandom("", "PARTITION BY " + generateValue(tableAlias)),
                pickColumn(tableAlias)));
  }

  private String castToDomain(String expression) {
    return "(" + expression + ")::" + domain.type;
  }

  private String generateValue(String tableAlias) {
    return pickRandom(
        pickColumn(tableAlias),
        pickColumn(tableAlias),
        "(" + pickColumn(tableAlias) + " + " + pickColumn(tableAlias) + ") % 4",
        "coalesce(" + pickColumn(tableAlias) + ", " + castToDomain("1") + ")",
        "CASE WHEN " + pickColumn(tableAlias) + " > 1 THEN " + pickColumn(tableAlias) + " END");
  }

  private String pickColumn(String tableAlias) {
    return tableAlias + pickRandom(".x", ".y", ".z");
  }

  private static String buildSelectList(String x, String y, String z) {
    return "SELECT " + x + " AS x, " + y + " AS y, " + z + " AS z";
  }

  /** Returns one INSERT, UPDATE or DELETE on a random table. */
  String generateDml() {
    String table = TABLES.get(random.nextInt(3));
    String where = " WHERE " + pickRandom("x", "y", "z") + " IS NOT DISTINCT FROM " + pickLiteral();
    return switch (random.nextInt(12)) {
      case 0, 1 -> "DELETE FROM " + table + where;
      case 2, 3, 4, 5 ->
          "UPDATE " + table + " SET " + pickRandom("x", "y", "z") + " = " + pickLiteral() + where;
      case 6 -> "DELETE FROM " + table + pickRandom("", where, where);
      default ->
          Stream.generate(
                  () -> "(" + pickLiteral() + ", " + pickLiteral() + ", " + pickLiteral() + ")")
              .limit(1 + random.nextInt(4))
              .collect(joining(", ", "INSERT INTO " + table + " (x, y, z) VALUES ", ""));
    };
  }

  private String pickLiteral() {
    return pickRandom(domain.literals.toArray(String[]::new));
  }

  private String pickRandom(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
