/** Transactions that look up, insert and delete lake table rows by row id. */
@NullMarked
package io.shoveler.ducklake.write;

import org.jspecify.annotations.NullMarked;
