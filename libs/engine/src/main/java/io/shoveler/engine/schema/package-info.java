/** Derives the schema of a mirrored table, and maps source rows to it. It performs no I/O. */
@NullMarked
package io.shoveler.engine.schema;

import org.jspecify.annotations.NullMarked;
