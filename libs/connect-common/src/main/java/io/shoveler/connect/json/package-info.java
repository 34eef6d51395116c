/** Streaming codecs, built once per schema, for the format of Kafka's {@code JsonConverter}. */
@NullMarked
package io.shoveler.connect.json;

import org.jspecify.annotations.NullMarked;
