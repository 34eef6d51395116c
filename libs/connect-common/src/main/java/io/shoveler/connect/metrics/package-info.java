/** Publishes metrics that are read from a database over JMX. */
@NullMarked
package io.shoveler.connect.metrics;

import org.jspecify.annotations.NullMarked;
