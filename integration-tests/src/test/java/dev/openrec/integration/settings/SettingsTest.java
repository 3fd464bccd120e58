package dev.openrec.integration.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final String DATA_PROCESSOR_KEYS =
            "kafka.servers kafka.user.topic kafka.item.topic kafka.event.topic kafka.groupId"
                    + " redis.port redis.new.max-items hbase.enabled hive.enabled hbase.zookeeper.quorum hbase.zookeeper.znode.parent"
                    + " hbase.table.prefix hdfs.output job.parallelism checkpoint.interval.ms event.out-of-order.seconds checkpoint.path";

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        sandbox.addHistory("event/dt=1/part", List.of("{}"));
    }

    @Test
    void precedenceRisesFromFilesToVariablesToSetToFlags() throws IOException {
        Path file = Files.writeString(
                sandbox.folder.resolve("dp.properties"),
                "\uFEFFspark.master = local[1] \r\nredis.host=\n" + DATA_PROCESSOR_KEYS.replace(" ", "=1\n") + "=1");

        assertThat(master("--config", file)).isEqualTo("local[1]");
        sandbox.environment.put("OPENREC_SPARK_MASTER", "local[2]");
        assertThat(master("--config", file)).isEqualTo("local[2]");
        assertThat(master("--set", "spark.master=local[3]", "--config", file)).isEqualTo("local[3]");
        assertThat(master("--master", "local[4]", "--set", "spark.master=local[3]"))
                .isEqualTo("local[4]");
    }

    @Test
    void allMistakesAreReportedTogetherWithTheNearestKey() {
        sandbox.environment.put("OPENREC_REDIS_HOTS", "x");

        sandbox.run("rebuild --set redis.prot=1 --set generations.keep=0")
                .failed(2, "nearest is OPENREC_REDIS_HOST", "nearest is redis.port", "generations.keep must be");
    }

    @Test
    void anotherToolsVariableCausesOnlyAWarning() {
        sandbox.environment.put("OPENREC_SERVICE_HOST", "x");
        sandbox.environment.put("OPENREC_METRICS_PORT", "tcp://127.0.0.1:1");

        assertThat(sandbox.run("rebuild --dry-run").succeeded().err()).contains("OPENREC_SERVICE_HOST");
    }

    @Test
    void noErrorShowsAPassword() throws IOException {
        String url = "redis://:hunter2@127.0.0.1:" + FreePorts.free();

        for (CommandResult result : List.of(
                sandbox.run("rebuild --redis", url).failed(1, "Cannot reach Redis at redis://:***@127.0.0.1"),
                sandbox.run("rebuild --verbose --dry-run --redis", url),
                sandbox.run("rebuild --reddis", url).failed(2, "Did you mean --redis?"),
                sandbox.run("rebuild --set", "redis.host=" + url).failed(2, "only a host name"),
                sandbox.run("rebuild --set", url.replace("@", "=@")).failed(2, "Unknown setting"),
                sandbox.run("stream --set kafka.client.sasl.jaas.config=Login required password=hunter2;")
                        .failed(2, "Unmatched"),
                sandbox.run("rebuild --set", url).failed(2, "KEY=VALUE"))) {
            assertThat(result.out() + result.err()).doesNotContain("hunter2");
        }
    }

    @Test
    void wrongUsageExitsTwo() {
        sandbox.run("rebuild --as-of latest --redis 127.0.0.1:1").failed(2, "--as-of writes files only");
        sandbox.run("rebuild --as-of 01/02/2019").failed(2, "day or the month");
        sandbox.run("rebuild --redis", "").failed(2, "empty value");
        sandbox.run("export --format csv").failed(2, "needs --to");
        sandbox.run("show product 1").failed(2, "product");
        sandbox.run("--verbose").failed(2, "subcommand");
    }

    private String master(Object... options) {
        return sandbox.run("rebuild --dry-run --json", options)
                .json()
                .path("master")
                .asText();
    }
}
