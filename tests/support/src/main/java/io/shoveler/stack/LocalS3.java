package io.shoveler.stack;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.gaul.s3proxy.BlobStores;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;

/**
 * An S3-compatible server on the loopback address, with one bucket whose objects are files. A
 * module that uses it declares its own test dependency on S3Proxy.
 */
public final class LocalS3 implements AutoCloseable {
  private final TempDirectory directory = TempDirectory.create("s3");
  private final Path bucketDirectory;
  private final S3Proxy server;

  /** Starts a server that accepts only the given credentials. */
  public LocalS3(String bucket, String accessKeyId, String secretAccessKey) throws Exception {
    bucketDirectory = Files.createDirectory(directory.path().resolve(bucket));
    var properties = new Properties();
    properties.setProperty("jclouds.filesystem.basedir", directory.path().toString());
    server =
        S3Proxy.builder()
            .blobStore(BlobStores.create("filesystem", properties))
            .endpoint(URI.create("http://" + Loopback.HOST + ":0"))
            .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, accessKeyId, secretAccessKey)
            .build();
    server.start();
  }

  public int getPort() {
    return server.getPort();
  }

  public String getEndpoint() {
    return "http://" + Loopback.HOST + ":" + getPort();
  }

  /** Returns the directory that holds each object as a file whose relative path is its key. */
  public Path getBucketDirectory() {
    return bucketDirectory;
  }

  public List<Path> listObjects() throws IOException {
    try (Stream<Path> paths = Files.walk(bucketDirectory)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }

  @Override
  public void close() {
    try (directory) {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException("Failed to stop S3Proxy on port " + getPort(), e);
    }
  }
}
