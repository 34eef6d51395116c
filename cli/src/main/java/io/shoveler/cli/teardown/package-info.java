/** Builds the SQL that removes a connector's state from a target. */
@NullMarked
package io.shoveler.cli.teardown;

import org.jspecify.annotations.NullMarked;
