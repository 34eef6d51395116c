<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.shoveler</groupId>
    <artifactId>shoveler</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>shoveler-connector-source</artifactId>
  <description>The Postgres and DuckLake source connectors</description>

  <dependencies>
    <dependency>
      <groupId>io.shoveler</groupId>
      <artifactId>shoveler-connect-common</artifactId>
    </dependency>
    <dependency>
      <groupId>io.shoveler</groupId>
      <artifactId>shoveler-ducklake</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.failsafe</groupId>
      <artifactId>failsafe</artifactId>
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
