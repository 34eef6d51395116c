/** Settings and validation shared by the source and sink connectors. */
@NullMarked
package io.shoveler.connect.config;

import org.jspecify.annotations.NullMarked;
