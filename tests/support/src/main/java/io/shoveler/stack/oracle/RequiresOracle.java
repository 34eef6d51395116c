package io.shoveler.stack.oracle;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test, or every test of a class, that cannot finish without {@link ReferenceDuckDb}. If
 * the oracle is absent, the test runs until it first attaches a lake and is then skipped, so its
 * earlier assertions still apply. {@code -Dgroups=oracle} selects these tests.
 */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Tag(RequiresOracle.TAG)
public @interface RequiresOracle {
  String TAG = "oracle";
}
