<?xml version="1.0" encoding="UTF-8"?>
<!-- Debezium's Postgres classes without its plugins, which a worker would register. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>debezium</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>io.debezium:debezium-connector-postgres</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>io/debezium/connector/postgresql/converters/**</exclude>
          <exclude>io/debezium/connector/postgresql/metadata/**</exclude>
          <exclude>io/debezium/connector/postgresql/transforms/**</exclude>
          <exclude>io/debezium/connector/postgresql/PostgresConnector.class</exclude>
          <exclude>io/debezium/connector/postgresql/PostgresConnectorTask*.class</exclude>
          <exclude>META-INF/services/*.SourceConnector</exclude>
          <exclude>META-INF/services/*.CloudEventsProvider</exclude>
          <exclude>META-INF/services/*.ComponentMetadataProvider</exclude>
          <exclude>META-INF/services/*.Transformation</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
