package io.shoveler.ducklake.store;

import io.shoveler.core.ShovelerException;

/**
 * Thrown when a file is not in the store. This is not data loss if the file was concurrently
 * removed from the catalog.
 */
public final class MissingFileException extends ShovelerException {
  private final String location;

  MissingFileException(String location, String hint) {
    super("The lake's file " + location + " is missing or unreadable. " + hint);
    this.location = location;
  }

  public String getLocation() {
    return location;
  }
}
