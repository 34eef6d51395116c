/** The settings of the sink connectors and their validation. */
@NullMarked
package io.shoveler.sink.config;

import org.jspecify.annotations.NullMarked;
