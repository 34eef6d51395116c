package io.shoveler.stack;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Closes the registered resources, in reverse order of registration, when the JVM exits or is
 * interrupted.
 */
public final class ShutdownRegistry {
  private static final Deque<AutoCloseable> OPEN_RESOURCES = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(ShutdownRegistry::closeAll, "local-stack-exit"));
  }

  private ShutdownRegistry() {}

  public static void registerResource(AutoCloseable resource) {
    OPEN_RESOURCES.push(resource);
  }

  static void unregisterResource(AutoCloseable resource) {
    OPEN_RESOURCES.remove(resource);
  }

  private static void closeAll() {
    for (AutoCloseable resource; (resource = OPEN_RESOURCES.poll()) != null; ) {
      try {
        resource.close();
      } catch (Exception e) {
        System.err.println("Failed to close " + resource + " during JVM shutdown: " + e);
      }
    }
  }
}
