package io.shoveler.streams.sql;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tokenizes SQL by the lexical rules of Postgres, skipping whitespace and comments. */
public final class SqlLexer {
  /** A word with its start and end offsets in the text. */
  public record SqlToken(SqlWord word, int start, int end) {}

  private static final String LETTER = "A-Za-z_\\x{80}-\\x{10FFFF}";
  private static final String IDENTIFIER_REGEX =
      "(?:(?:\"[^\"]*+\")++|[" + LETTER + "][" + LETTER + "0-9$]*+)";
  private static final Pattern IDENTIFIER = Pattern.compile(IDENTIFIER_REGEX);
  private static final Pattern QUALIFIED_NAME =
      Pattern.compile(IDENTIFIER_REGEX + "(?:\\s*+\\.\\s*+" + IDENTIFIER_REGEX + ")*+");
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<space>\\s++|--[^\\r\\n]*+)",
              "(?<comment>/\\*)",
              // An escape string that continues after a line break is still an escape string.
              "[Ee]'(?:[^'\\\\]++|\\\\.|''|'[ \\t\\f]*+[\\r\\n]\\s*+')*+'",
              "[BbXx]?(?:'[^']*+')++",
              "(?<tag>\\$(?:[" + LETTER + "][" + LETTER + "0-9]*+)?\\$).*?\\k<tag>",
              QUALIFIED_NAME.pattern(),
              "(?:\\d++\\.?\\d*+|\\.\\d++)(?:[Ee][+-]?\\d++)?",
              "::",
              "(?:(?!--|/\\*)[-+*/<>=~!@#%^&|`?])++",
              "."),
          Pattern.DOTALL);

  private SqlLexer() {}

  public static List<SqlToken> tokenize(String sql) {
    List<SqlToken> tokens = new ArrayList<>();
    Matcher matcher = TOKEN.matcher(sql);
    int offset = 0;
    while (matcher.find(offset)) {
      offset =
          matcher.group("comment") == null ? matcher.end() : findCommentEnd(sql, matcher.end());
      if (matcher.group("space") == null && matcher.group("comment") == null) {
        tokens.add(new SqlToken(new SqlWord(matcher.group()), matcher.start(), offset));
      }
    }
    return tokens;
  }

  static List<String> splitQualifiedName(String word) {
    if (!QUALIFIED_NAME.matcher(word).matches()) {
      return List.of();
    }
    return IDENTIFIER
        .matcher(word)
        .results()
        .map(part -> normalizeIdentifier(part.group()))
        .toList();
  }

  private static String normalizeIdentifier(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : Ascii.toLowerCase(part);
  }

  /**
   * Returns the offset after the block comment whose body starts at {@code startOffset}. Block
   * comments nest.
   */
  private static int findCommentEnd(String sql, int startOffset) {
    int offset = startOffset;
    for (int depth = 1; depth > 0 && offset < sql.length(); ) {
      int depthChange = sql.startsWith("/*", offset) ? 1 : sql.startsWith("*/", offset) ? -1 : 0;
      depth += depthChange;
      offset += depthChange == 0 ? 1 : 2;
    }
    return offset;
  }
}
