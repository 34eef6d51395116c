package io.shoveler.core;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The base class of failures that are reported to the operator. The message names the object, the
 * cause and the fix.
 */
public class ShovelerException extends RuntimeException {
  private final String problem;
  private final Hint hint;

  public ShovelerException(String message) {
    this(message, Hint.NONE);
  }

  /**
   * @param problem the message before the hint, without its final period
   */
  public ShovelerException(String problem, Hint hint) {
    super(formatMessage(problem, hint));
    this.problem = problem;
    this.hint = hint;
  }

  public ShovelerException(String message, @Nullable Throwable cause) {
    super(message, cause);
    this.problem = message;
    this.hint = Hint.NONE;
  }

  public Hint getHint() {
    return hint;
  }

  /** Returns the message with {@code replacement} as its hint. */
  public String formatMessage(Hint replacement) {
    return formatMessage(problem, replacement);
  }

  private static String formatMessage(String problem, Hint hint) {
    return hint.equals(Hint.NONE) ? problem : problem + ". " + hint.formatText() + ".";
  }

  /** Returns whether a retry of the failed operation may succeed. */
  public boolean isRetriable() {
    return false;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
