package io.shoveler.streams.sql;

import java.util.List;

/** A keyword, a possibly qualified name, a literal, an operator or a punctuation mark. */
public record SqlWord(String text) implements SqlTerm {
  @Override
  public String toSql() {
    return text;
  }

  @Override
  public boolean isWord(String word) {
    return text.equals(word);
  }

  /** Returns the last part of a name, or an empty string if this word is not a name. */
  public String getUnqualifiedName() {
    return getNameParts().stream().reduce("", (_, second) -> second);
  }

  /** Returns the unquoted parts of a name, or an empty list if this word is not a name. */
  public List<String> getNameParts() {
    return SqlLexer.splitQualifiedName(text);
  }
}
