/**
 * Decodes Connect records from Shoveler's sources, Debezium and other producers into change events.
 */
@NullMarked
package io.shoveler.connect.events;

import org.jspecify.annotations.NullMarked;
