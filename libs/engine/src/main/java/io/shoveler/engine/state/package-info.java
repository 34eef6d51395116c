/** The sink's own tables, in the Postgres schema {@code shoveler}. */
@NullMarked
package io.shoveler.engine.state;

import org.jspecify.annotations.NullMarked;
