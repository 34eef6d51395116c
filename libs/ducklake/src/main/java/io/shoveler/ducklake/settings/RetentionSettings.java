package io.shoveler.ducklake.settings;

import java.time.Duration;

/**
 * The snapshot retention policy, which limits time travel.
 *
 * @param fullRetention how long every snapshot is retained
 * @param thinningInterval among older snapshots, only the last in each interval of this length is
 *     retained
 * @param thinnedRetention the age at which those remaining snapshots expire
 * @param expireForeignSnapshots whether snapshots of other writers also expire
 * @param fileGracePeriod the delay between scheduling a file for deletion and deleting it
 */
public record RetentionSettings(
    Duration fullRetention,
    Duration thinningInterval,
    Duration thinnedRetention,
    boolean expireForeignSnapshots,
    Duration fileGracePeriod) {
  public static final RetentionSettings DEFAULT =
      new RetentionSettings(
          Duration.ofMinutes(15),
          Duration.ofMinutes(1),
          Duration.ofDays(7),
          false,
          Duration.ofHours(1));
}
