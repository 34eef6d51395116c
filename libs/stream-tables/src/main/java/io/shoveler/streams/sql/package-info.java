/**
 * Parses the SQL that Postgres deparses for a view: clauses into records, and expressions into
 * token trees.
 */
@NullMarked
package io.shoveler.streams.sql;

import org.jspecify.annotations.NullMarked;
