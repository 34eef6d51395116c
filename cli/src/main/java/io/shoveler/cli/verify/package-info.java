/** Compares a mirrored table with its source while both change, and repairs the differences. */
@NullMarked
package io.shoveler.cli.verify;

import org.jspecify.annotations.NullMarked;
