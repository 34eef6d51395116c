package io.shoveler.source.postgres.wal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shoveler.core.ShovelerException;
import io.shoveler.stack.MutationFuzzer;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Fuzzes {@link PgOutputDecoder} with mutations of each message type. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class PgOutputDecoderFuzzTest {
  private static final String INT32_ONE = "\0\0\0\1";
  private static final String TUPLE_DATA = "\0\3t\0\0\0\2abnu";

  @Test
  void decodesOrRejectsMutatedMessages() {
    MutationFuzzer.run(
        List.of(
            "B" + INT32_ONE.repeat(5),
            "C\0" + INT32_ONE.repeat(6),
            "R" + INT32_ONE + "public\0t\0f\0\1\1id\0" + INT32_ONE + INT32_ONE,
            "I" + INT32_ONE + "N" + TUPLE_DATA,
            "U" + INT32_ONE + "O" + TUPLE_DATA + "N" + TUPLE_DATA,
            "D" + INT32_ONE + "K" + TUPLE_DATA,
            "T" + INT32_ONE + "\0" + INT32_ONE,
            "M\1" + INT32_ONE + INT32_ONE + "prefix\0" + INT32_ONE + "x"),
        List.of(ShovelerException.class),
        text -> PgOutputDecoder.decodeMessage(ByteBuffer.wrap(text.getBytes(ISO_8859_1)), 1));
  }
}
