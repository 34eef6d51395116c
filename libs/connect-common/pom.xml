<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.shoveler</groupId>
    <artifactId>shoveler</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>shoveler-connect-common</artifactId>
  <description>Record decoding, the wire format, settings and metrics that the plugins share</description>

  <dependencies>
    <dependency>
      <groupId>io.shoveler</groupId>
      <artifactId>shoveler-ducklake</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.shoveler</groupId>
      <artifactId>shoveler-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
