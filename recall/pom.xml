<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.openrec</groupId>
    <artifactId>openrec</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>openrec-recall</artifactId>
  <description>Item-based recommendation: the model, its build and evaluation, its stores and the live lists.</description>

  <dependencies>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-stream-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-rebuild</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-stream-runner</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-stream-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-stream-runner</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-testkit</artifactId>
    </dependency>
  </dependencies>
</project>
