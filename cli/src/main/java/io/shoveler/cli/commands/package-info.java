/** The commands that run, inspect and repair a pipeline, and query or maintain its target. */
@NullMarked
package io.shoveler.cli.commands;

import org.jspecify.annotations.NullMarked;
