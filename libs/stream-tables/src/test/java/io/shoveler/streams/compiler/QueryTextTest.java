package io.shoveler.streams.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.TableName;
import io.shoveler.stack.MutationFuzzer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the lexical analysis of query text. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class QueryTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT a.* FROM a | true",
        "SELECT DISTINCT ON (k) * FROM a | true",
        "SELECT ALL * FROM a | true",
        "TABLE a | true",
        "SELECT k FROM a NATURAL JOIN b | true",
        "SELECT count(*), (k) * v FROM a | false"
      })
  void detectsExplicitAndImpliedStar(String query, boolean expected) {
    assertThat(new QueryText(query).hasStar()).isEqualTo(expected);
  }

  @Test
  void parsesOrRejectsFuzzedText() {
    TableName table = new TableName("s", "t");
    MutationFuzzer.run(
        List.of(
            "SELECT a.*, \"x\"\"y\".z::int, 1.5e3 FROM s . t a /* one /* two */ */ WHERE b <> 'it''s'; -- end",
            "WITH q AS (VALUES (E'a\\'b'\n'c', $tag$;)$tag$, $$x$$, X'ff')) SELECT s.t.n FROM s.t JOIN q ON true"),
        List.of(InvalidQueryException.class),
        text -> {
          QueryText query = new QueryText(text);
          assertThat(query.mayReference(table)).isIn(false, query.getIdentifiers().contains("t"));
          assertThat(
                  new QueryText(query.wrapAsSubquery(Map.of(table, new TableName("u", "v"))))
                      .hasStar())
              .isTrue();
        });
  }
}
