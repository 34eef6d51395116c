package io.shoveler.connect.json;

import org.apache.kafka.connect.data.Field;

/**
 * Signals that part of a message violates the format or its schema. The exception message never
 * contains a value.
 */
final class JsonMismatchException extends RuntimeException {
  private String path = "";

  JsonMismatchException(String problem) {
    super(problem, null, false, false);
  }

  /**
   * Prepends the enclosing {@code field} to the path as the exception propagates through a struct.
   */
  JsonMismatchException prependField(Field field) {
    path = path.isEmpty() ? field.name() : field.name() + "." + path;
    return this;
  }

  String getMessageWithPath() {
    return (path.isEmpty() ? "" : "field " + path + ": ") + getMessage();
  }
}
