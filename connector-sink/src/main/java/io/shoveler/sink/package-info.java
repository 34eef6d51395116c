/** The Kafka Connect sink connectors: batching, rebalancing and error handling. */
@NullMarked
package io.shoveler.sink;

import org.jspecify.annotations.NullMarked;
