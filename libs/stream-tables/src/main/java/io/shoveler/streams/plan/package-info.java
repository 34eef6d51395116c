/** Converts a query, as Postgres deparses it, into a tree of relational operators. */
@NullMarked
package io.shoveler.streams.plan;

import org.jspecify.annotations.NullMarked;
