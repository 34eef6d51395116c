package io.shoveler.it;

import java.util.function.Consumer;

/** The faults that {@link FaultInjector} can inject into a running pipeline. */
enum Fault {
  WORKER_KILLED(FaultInjector::killWorker),
  WORKER_PAUSED(FaultInjector::pauseWorker),
  BROKER_KILLED(FaultInjector::killBroker),
  SOURCE_KILLED(FaultInjector::killSource),
  TARGET_KILLED(FaultInjector::killTarget),
  COMMIT_CUT(FaultInjector::interruptCommits),
  STORE_ERRORS(FaultInjector::injectObjectStoreErrors),
  WORKER_DISK_FULL(FaultInjector::fillWorkerDisks),
  TARGET_DISK_FULL(FaultInjector::fillTargetDisk),
  PARTITIONS_ADDED(FaultInjector::addPartitions),
  OFFSETS_REWOUND(FaultInjector::rewindOffsets),
  TARGET_RESTORED(FaultInjector::restoreTarget),
  TOPIC_RECREATED(FaultInjector::recreateTopic);

  @SuppressWarnings("ImmutableEnumChecker") // Method references hold no state.
  final Consumer<FaultInjector> injection;

  Fault(Consumer<FaultInjector> injection) {
    this.injection = injection;
  }
}
