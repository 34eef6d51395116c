package io.shoveler.ducklake.settings;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.ShovelerException;
import org.jspecify.annotations.Nullable;

/**
 * The connection settings of an S3 object store. Null values come from the AWS SDK's default
 * provider chain.
 *
 * @param endpoint the URL of an S3-compatible store other than AWS, which enables path-style access
 */
public record S3Settings(
    @Nullable String endpoint,
    @Nullable String region,
    @Nullable String accessKeyId,
    @Nullable String secretAccessKey) {
  public static final S3Settings DEFAULT = new S3Settings(null, null, null, null);

  public void checkEndpoint() {
    if (endpoint != null && !endpoint.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
      throw new ShovelerException("The S3 endpoint must be a URL such as https://host:9000.");
    }
  }

  public void checkCredentials() {
    if ((accessKeyId == null) != (secretAccessKey == null)) {
      throw new ShovelerException(
          "Set both ducklake.s3.access.key.id and ducklake.s3.secret.access.key, or neither.");
    }
  }

  @Override
  public String toString() {
    return "S3 at " + requireNonNullElse(endpoint, "AWS");
  }
}
