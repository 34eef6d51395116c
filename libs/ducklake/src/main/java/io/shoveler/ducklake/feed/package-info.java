/** Reads the changes that any writer commits to a lake's tables. */
@NullMarked
package io.shoveler.ducklake.feed;

import org.jspecify.annotations.NullMarked;
