package io.shoveler.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP proxy that forwards loopback connections to a server and drops them on demand. */
final class FaultInjectingProxy implements Closeable {
  /** Decides for each chunk of traffic whether to drop the connection. */
  interface TrafficFaultRule {
    /**
     * Returns null to forward {@code traffic}, or the bytes to send to the client before the
     * connection is closed.
     */
    String getFinalResponse(boolean fromServer, String traffic);
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final AtomicInteger faultCount = new AtomicInteger();
  private volatile TrafficFaultRule faultRule;

  FaultInjectingProxy(int serverPort) throws IOException {
    executor.execute(() -> {
      while (!listener.isClosed()) {
        acceptConnection(serverPort);
      }
    });
  }

  int getPort() {
    return listener.getLocalPort();
  }

  void injectFaults(TrafficFaultRule rule) {
    faultCount.set(0);
    faultRule = rule;
  }

  /** Returns the number of connections dropped since the last call to {@link #injectFaults}. */
  int getFaultCount() {
    return faultCount.get();
  }

  void clearFaults() {
    faultRule = null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    executor.shutdown();
  }

  private void acceptConnection(int serverPort) {
    try {
      Socket client = listener.accept();
      executor.execute(() -> proxyConnection(client, serverPort));
    } catch (IOException _) {
      // The listener was closed, which ends the accept loop.
    }
  }

  private void proxyConnection(Socket client, int serverPort) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      executor.execute(() -> forwardTraffic(server, client, true));
      forwardTraffic(client, server, false);
    } catch (IOException _) {
      // The server is unreachable, so the client's connection is closed.
    }
  }

  private void forwardTraffic(Socket inputSocket, Socket outputSocket, boolean fromServer) {
    byte[] buffer = new byte[1 << 16];
    try (inputSocket;
        outputSocket) {
      outputSocket.setTcpNoDelay(true);
      for (int length; (length = inputSocket.getInputStream().read(buffer)) >= 0; ) {
        TrafficFaultRule currentRule = faultRule;
        String finalResponse =
            currentRule == null
                ? null
                : currentRule.getFinalResponse(
                    fromServer, new String(buffer, 0, length, ISO_8859_1));
        if (finalResponse != null) {
          faultCount.incrementAndGet();
          (fromServer ? outputSocket : inputSocket)
              .getOutputStream()
              .write(finalResponse.getBytes(ISO_8859_1));
          return;
        }
        outputSocket.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException _) {
      // One side disconnected, and try-with-resources closes the other.
    }
  }
}
