package io.shoveler.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Allocates and probes ports on the loopback address, which is the only address that the stack
 * listens on.
 */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  /**
   * An allocated port is unbound until its server starts, so the operating system may return it
   * again.
   */
  private static final Set<Integer> ALLOCATED_PORTS = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  public static boolean isListening(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  public static int allocatePort() {
    return IntStream.generate(Loopback::reservePort)
        .filter(ALLOCATED_PORTS::add)
        .findFirst()
        .orElseThrow();
  }

  /**
   * Returns a free port that is left in TIME_WAIT. The operating system gives such a port to no
   * other process that asks for a free one, but a server that sets SO_REUSEADDR can bind it.
   */
  private static int reservePort() {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var _ = new Socket(socket.getInetAddress(), socket.getLocalPort())) {
      // The side that closes first enters TIME_WAIT.
      socket.accept().close();
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
