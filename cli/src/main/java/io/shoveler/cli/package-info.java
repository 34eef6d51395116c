/** The {@code shoveler} command. */
@NullMarked
package io.shoveler.cli;

import org.jspecify.annotations.NullMarked;
