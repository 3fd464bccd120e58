package dev.openrec.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real standalone master and two workers of one core on loopback, each a process with nothing but Spark's jars. */
public final class SparkServer implements AutoCloseable {
    /** Environment variables that make a Spark driver bind to loopback. */
    public static final Map<String, String> ON_LOOPBACK = Map.of("SPARK_LOCAL_IP", "127.0.0.1");

    /** JVM options that speed up class loading, which takes most of a short job's time. */
    public static final String QUICK_START =
            "-XX:TieredStopAtLevel=1 -XX:-PrintWarnings -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

    private static final String MASTER = "master";
    private static final String FIRST = "first-worker";
    private static final String SECOND = "second-worker";
    private static final String REGISTERED = "Successfully registered";

    private final ServerJvm jvm = new ServerJvm("spark");
    private final int port = FreePorts.free();

    public SparkServer() throws IOException, InterruptedException {
        // A worker starts executors from a folder that looks like a Spark installation.
        Files.createFile(jvm.folder().resolve("RELEASE"));
        Path jars = Files.createDirectory(jvm.folder().resolve("jars"));
        for (Path jar : jvm.jars()) {
            Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
        }
        jvm.setVariables(ON_LOOPBACK);
        jvm.setVariables(Map.of(
                "SPARK_HOME", jvm.folder().toString(),
                "SPARK_SCALA_VERSION", "2.13",
                "SPARK_LOCAL_DIRS", jvm.folder().resolve("spills").toString(),
                "JAVA_HOME", System.getProperty("java.home"),
                "JAVA_TOOL_OPTIONS", QUICK_START + " -XX:+UseSerialGC"));
        jvm.addOptions(QUICK_START.split(" "));
        jvm.addOptions("-Dspark.master.rest.enabled=false");
        jvm.launch(
                MASTER,
                ("org.apache.spark.deploy.master.Master --host 127.0.0.1 --webui-port 0 --port " + port).split(" "));
        jvm.awaitLine(MASTER, "elected leader");
        launchWorker(FIRST);
        launchWorker(SECOND);
        jvm.awaitLine(FIRST, REGISTERED);
        jvm.awaitLine(SECOND, REGISTERED);
    }

    public String url() {
        return "spark://127.0.0.1:" + port;
    }

    /** Returns the equivalent of the {@code bin/spark-submit} command, without arguments. */
    public List<String> submit() {
        return jvm.command("org.apache.spark.deploy.SparkSubmit");
    }

    /** As {@code kill -9} of a worker and its executors. */
    public void killWorker() {
        jvm.kill(SECOND);
    }

    public void replaceWorker() throws IOException, InterruptedException {
        killWorker();
        launchWorker(SECOND);
        jvm.awaitLine(SECOND, REGISTERED);
    }

    @Override
    public void close() {
        jvm.kill();
    }

    private void launchWorker(String name) throws IOException {
        jvm.launch(
                name,
                ("org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --port 0 --webui-port 0 --cores 1 --memory 1g --work-dir "
                                + name + " " + url())
                        .split(" "));
    }
}
