/**
 * The Postgres and DuckLake source connectors, and the entry points that the CLI uses without Kafka
 * Connect.
 */
@NullMarked
package io.shoveler.source;

import org.jspecify.annotations.NullMarked;
