<!-- The jar for "flink run", which puts each jar in its lib/ on the job's classpath. Flink and its logging are left out. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>flink</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <excludes>
        <exclude>org.apache.spark:*</exclude>
        <exclude>org.apache.iceberg:*</exclude>
        <exclude>org.eclipse.jetty:*</exclude>
        <exclude>org.rocksdb:*</exclude>
        <exclude>org.apache.logging.log4j:*</exclude>
        <exclude>org.slf4j:*</exclude>
      </excludes>
    </dependencySet>
    <!-- Hive's driver loads these, which only Spark brings. -->
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>com.google.guava:*</include>
        <include>org.apache.curator:*</include>
        <include>org.apache.zookeeper:*</include>
        <include>io.netty:*</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
