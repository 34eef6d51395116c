/** JDBC access to Postgres that minimizes round trips. */
@NullMarked
package io.shoveler.core.db;

import org.jspecify.annotations.NullMarked;
