/** Reads connector configuration files and resolves their placeholders. */
@NullMarked
package io.shoveler.cli.config;

import org.jspecify.annotations.NullMarked;
