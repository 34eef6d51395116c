<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.shoveler</groupId>
    <artifactId>shoveler</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>shoveler-connector-sink</artifactId>
  <description>The Postgres and DuckLake sink connectors</description>

  <dependencies>
    <dependency>
      <groupId>io.shoveler</groupId>
      <artifactId>shoveler-connect-common</artifactId>
    </dependency>
    <dependency>
      <groupId>io.shoveler</groupId>
      <artifactId>shoveler-stream-tables</artifactId>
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
