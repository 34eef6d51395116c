package io.shoveler.stack;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Postgres, a Kafka broker and a Connect worker. */
public record LocalStack(LocalPostgres postgres, Broker kafka, LocalConnect connect)
    implements AutoCloseable {

  public static LocalStack start(WorkerOptions workerOptions) {
    return start(LocalPostgres::start, LocalKafka::start, workerOptions);
  }

  /**
   * Starts Postgres concurrently with the broker and the worker. If one fails to start, the others
   * are stopped when the JVM exits.
   */
  public static LocalStack start(
      Supplier<LocalPostgres> postgres, Supplier<Broker> broker, WorkerOptions workerOptions) {
    CompletableFuture<LocalPostgres> postgresFuture =
        CompletableFuture.supplyAsync(postgres, task -> new Thread(task, "postgres-start").start());
    Broker kafka = broker.get();
    LocalConnect connect = LocalConnect.start(kafka, workerOptions);
    return new LocalStack(postgresFuture.join(), kafka, connect);
  }

  @Override
  public void close() {
    try (postgres;
        kafka) {
      connect.close();
    }
  }
}
