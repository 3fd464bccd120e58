<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.openrec</groupId>
    <artifactId>openrec</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>openrec-stream-core</artifactId>
  <description>What every stream engine shares: decoding, start-up checks, commit order, flush scheduling and metrics.</description>

  <dependencies>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-serving</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-ingest</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.openrec</groupId>
      <artifactId>openrec-testkit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- Other modules' tests use the fakes. Maven wants this jar to exist even when it skips the tests. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
