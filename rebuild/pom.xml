<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.openrec</groupId>
    <artifactId>openrec</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>openrec-rebuild</artifactId>
  <description>The Spark runtime, and the job that turns history into a generation and restores the stores.</description>

  <dependencies>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-serving</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>at.yawk.lz4</groupId>
      <artifactId>lz4-java</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-testkit</artifactId>
    </dependency>
  </dependencies>
</project>
