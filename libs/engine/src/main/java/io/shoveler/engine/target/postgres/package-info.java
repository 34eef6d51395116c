/** The Postgres target, which stores mirrors as ordinary tables. */
@NullMarked
package io.shoveler.engine.target.postgres;

import org.jspecify.annotations.NullMarked;
