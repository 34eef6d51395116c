package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/**
 * A field name that is encoded once, exactly as a generator writes it. The superclass would not
 * escape surrogates.
 */
final class EncodedFieldName extends SerializedString {
  EncodedFieldName(String name) {
    super(name);
    var quoted = new ByteArrayOutputStream();
    try (JsonGenerator json = JacksonFactory.FACTORY.createGenerator(quoted)) {
      json.writeString(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    _quotedUTF8Ref = Arrays.copyOfRange(quoted.toByteArray(), 1, quoted.size() - 1);
  }
}
