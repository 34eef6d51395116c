/** Validates each partition's offsets, and detects lost records and recreated topics. */
@NullMarked
package io.shoveler.sink.offsets;

import org.jspecify.annotations.NullMarked;
