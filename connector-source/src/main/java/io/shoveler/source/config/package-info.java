/** Configuration and database connections of the Postgres source, based on Debezium's. */
@NullMarked
package io.shoveler.source.config;

import org.jspecify.annotations.NullMarked;
