/** The position-ordered, idempotent merge of changes into a table. */
@NullMarked
package io.shoveler.engine.merge;

import org.jspecify.annotations.NullMarked;
