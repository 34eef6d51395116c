package io.shoveler.core;

import static java.util.Objects.requireNonNullElse;

/** Provides the version of the running Shoveler release. */
public final class ShovelerVersion {
  private ShovelerVersion() {}

  public static String getVersion() {
    return requireNonNullElse(
        ShovelerVersion.class.getPackage().getImplementationVersion(), "unknown");
  }
}
