package io.shoveler.stack;

/** An error response from the Kafka Connect REST API. */
public final class ConnectRestException extends RuntimeException {
  private final int statusCode;

  ConnectRestException(String request, int statusCode, String body) {
    super(request + " returned HTTP " + statusCode + ": " + body);
    this.statusCode = statusCode;
  }

  public int getStatusCode() {
    return statusCode;
  }
}
