package io.shoveler.sink.config;

import java.time.Duration;

/**
 * The limits on the size and frequency of commits.
 *
 * @param commitInterval the minimum time between commits of batches that are not full
 */
public record BatchLimits(int maxRecords, long maxBytes, Duration commitInterval) {}
