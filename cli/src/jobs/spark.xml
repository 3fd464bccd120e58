<!-- The jar for spark-submit: openrec, and those libraries of the batch commands that Spark lacks. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>spark</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <containerDescriptorHandlers>
    <containerDescriptorHandler>
      <handlerName>metaInf-services</handlerName>
    </containerDescriptorHandler>
  </containerDescriptorHandlers>
  <dependencySets>
    <dependencySet>
      <includes>
        <include>dev.openrec:*</include>
        <include>info.picocli:picocli</include>
        <!-- From here on, the same as SparkExecutorJars sends from the archive. -->
        <include>org.apache.commons:commons-csv</include>
        <include>com.fasterxml.util:java-merge-sort</include>
        <include>redis.clients:jedis</include>
        <include>redis.clients.authentication:redis-authx-core</include>
        <include>org.apache.commons:commons-pool2</include>
        <include>org.json:json</include>
        <include>org.snakeyaml:snakeyaml-engine</include>
        <include>org.apache.hbase:hbase-shaded-client-byo-hadoop</include>
        <include>io.opentelemetry:*</include>
        <include>io.opentelemetry.semconv:*</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>META-INF/*.SF</exclude>
          <exclude>META-INF/*.DSA</exclude>
          <exclude>META-INF/*.RSA</exclude>
          <exclude>META-INF/*.EC</exclude>
          <exclude>**/module-info.class</exclude>
          <!-- Logging is the Spark installation's to set up. -->
          <exclude>log4j2.properties</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
