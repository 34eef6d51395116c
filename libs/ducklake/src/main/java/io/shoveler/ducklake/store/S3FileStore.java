package io.shoveler.ducklake.store;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import io.shoveler.ducklake.catalog.DataPaths;
import io.shoveler.ducklake.settings.S3Settings;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/**
 * Stores files in S3 or an S3-compatible object store. Reads and writes go through a local file
 * cache.
 */
public final class S3FileStore implements FileStore {
  private static final int HTTP_REQUEST_TIMEOUT = 408;
  private static final int HTTP_SERVER_ERROR = 500;
  private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(10);

  private final S3Client client;
  private final FileCache fileCache;

  public S3FileStore(S3Settings settings, FileCache fileCache) {
    this.fileCache = fileCache;
    this.client = createClient(settings);
  }

  private static S3Client createClient(S3Settings settings) {
    S3ClientBuilder builder =
        S3Client.builder().httpClientBuilder(UrlConnectionHttpClient.builder());
    if (settings.endpoint() != null) {
      // S3-compatible stores lack AWS's trailing checksums, and most ignore the region.
      builder
          .endpointOverride(URI.create(settings.endpoint()))
          .forcePathStyle(true)
          .region(Region.US_EAST_1)
          .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
          .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    }
    if (settings.region() != null) {
      builder.region(Region.of(settings.region()));
    }
    if (settings.accessKeyId() != null) {
      builder.credentialsProvider(
          StaticCredentialsProvider.create(
              AwsBasicCredentials.create(settings.accessKeyId(), settings.secretAccessKey())));
    }
    try {
      return builder.build();
    } catch (SdkException e) {
      throw new ShovelerException(
          "Cannot create the S3 client: " + e.getMessage() + " Set ducklake.s3.region.", e);
    }
  }

  /** Rejects a data path that the credentials cannot list. The check writes nothing. */
  static void checkReachable(S3Settings settings, String dataPath) {
    try (S3Client client = createClient(settings)) {
      executeRequest(
          "list",
          dataPath,
          () ->
              client.listObjectsV2(list ->
                  list.bucket(parseBucket(dataPath))
                      .prefix(parseKey(dataPath))
                      .maxKeys(1)
                      .overrideConfiguration(call -> call.apiCallTimeout(CHECK_TIMEOUT))));
    }
  }

  @Override
  public <T> T writeFile(String location, Function<Path, T> writer) {
    return fileCache.createFile(
        location,
        file -> {
          T result = writer.apply(file);
          executeRequest(
              "write",
              location,
              () ->
                  client.putObject(
                      put -> put.bucket(parseBucket(location)).key(parseKey(location)), file));
          return result;
        });
  }

  @Override
  public Path getLocalFile(String location, Supplier<Path> linkDirectorySupplier) {
    return fileCache.pinFile(
        location, linkDirectorySupplier.get(), file -> downloadFile(location, file));
  }

  @Override
  public void deleteFile(String location) {
    fileCache.invalidateFile(location);
    executeRequest(
        "delete",
        location,
        () ->
            client.deleteObject(
                delete -> delete.bucket(parseBucket(location)).key(parseKey(location))));
  }

  @Override
  public List<StoredFileInfo> listFiles(String directory) {
    String bucketUrl = DataPaths.S3_SCHEME + parseBucket(directory) + "/";
    return executeRequest(
        "list",
        directory,
        () ->
            client
                .listObjectsV2Paginator(
                    list -> list.bucket(parseBucket(directory)).prefix(parseKey(directory)))
                .contents()
                .stream()
                .map(object -> new StoredFileInfo(bucketUrl + object.key(), object.lastModified()))
                .toList());
  }

  @Override
  public void close() {
    client.close();
  }

  private void downloadFile(String location, Path file) {
    Long contentLength =
        executeRequest(
                "read",
                location,
                () ->
                    client.getObject(
                        get -> get.bucket(parseBucket(location)).key(parseKey(location)), file))
            .contentLength();
    // The HTTP client treats a dropped connection as the end of the file.
    if (contentLength != null && contentLength != file.toFile().length()) {
      throw new TransientException(
          "Cannot read "
              + location
              + ": the download was truncated at "
              + file.toFile().length()
              + " of "
              + contentLength
              + " bytes.");
    }
  }

  private static String parseBucket(String location) {
    return location.substring(
        DataPaths.S3_SCHEME.length(), location.indexOf('/', DataPaths.S3_SCHEME.length()));
  }

  private static String parseKey(String location) {
    return location.substring(location.indexOf('/', DataPaths.S3_SCHEME.length()) + 1);
  }

  private static <T> T executeRequest(String action, String location, Supplier<T> request) {
    try {
      return request.get();
    } catch (NoSuchKeyException _) {
      throw new MissingFileException(
          location, "Restore it, and check the bucket's lifecycle rules.");
    } catch (SdkException | UncheckedIOException e) {
      String message =
          "Cannot %s %s: %s. Check the bucket, the credentials and the ducklake.s3 settings."
              .formatted(action, location, e.getMessage());
      boolean isNonRetriable =
          e instanceof SdkServiceException serviceException
              && serviceException.statusCode() < HTTP_SERVER_ERROR
              && serviceException.statusCode() != HTTP_REQUEST_TIMEOUT
              && !serviceException.isThrottlingException();
      throw isNonRetriable ? new ShovelerException(message, e) : new TransientException(message, e);
    }
  }
}
