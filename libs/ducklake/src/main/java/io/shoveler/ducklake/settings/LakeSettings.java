package io.shoveler.ducklake.settings;

import org.jspecify.annotations.Nullable;

/**
 * The location and maintenance settings of a lake.
 *
 * @param metadataSchema the Postgres schema of the catalog
 * @param dataPath a directory or an {@code s3://} URL; required only to create a lake
 */
public record LakeSettings(
    String metadataSchema,
    @Nullable String dataPath,
    InliningSettings inlining,
    CompactionSettings compaction,
    RetentionSettings retention,
    LakeResourceLimits resources,
    S3Settings s3) {

  /** Returns settings that use the defaults for everything but the location. */
  public static LakeSettings of(String metadataSchema, @Nullable String dataPath) {
    return new LakeSettings(
        metadataSchema,
        dataPath,
        InliningSettings.DEFAULT,
        CompactionSettings.DEFAULT,
        RetentionSettings.DEFAULT,
        LakeResourceLimits.DEFAULT,
        S3Settings.DEFAULT);
  }

  public LakeSettings withInlining(InliningSettings newInlining) {
    return new LakeSettings(
        metadataSchema, dataPath, newInlining, compaction, retention, resources, s3);
  }

  public LakeSettings withCompaction(CompactionSettings newCompaction) {
    return new LakeSettings(
        metadataSchema, dataPath, inlining, newCompaction, retention, resources, s3);
  }

  public LakeSettings withRetention(RetentionSettings newRetention) {
    return new LakeSettings(
        metadataSchema, dataPath, inlining, compaction, newRetention, resources, s3);
  }

  public LakeSettings withResources(LakeResourceLimits newResources) {
    return new LakeSettings(
        metadataSchema, dataPath, inlining, compaction, retention, newResources, s3);
  }

  public LakeSettings withS3(S3Settings newS3) {
    return new LakeSettings(
        metadataSchema, dataPath, inlining, compaction, retention, resources, newS3);
  }
}
