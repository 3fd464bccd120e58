package dev.openrec.integration.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.TestCertificates;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest {
    @TempDir
    Path folder;

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void settingsPasswordAndTlsFilesMayBePipes() throws Exception {
        TestCertificates certificates = TestCertificates.makeIn(folder);
        Path password = pipe("password", TestCertificates.KEYSTORE_PASSWORD.getBytes(UTF_8));
        String settings = String.join(
                "\n",
                "redis.url=rediss://127.0.0.1:" + FreePorts.free(),
                "redis.password-file=" + password,
                "redis.tls.keystore-password-file=" + password,
                "redis.tls.ca-file=" + pipe("authority", Files.readAllBytes(certificates.authority())),
                "redis.tls.keystore=" + pipe("keystore", Files.readAllBytes(certificates.keystore())),
                "hbase.enabled=false");

        new Sandbox(folder)
                .run(
                        "stream --dry-run --kafka 127.0.0.1:" + FreePorts.free() + " --config",
                        pipe("settings", settings.getBytes(UTF_8)))
                .failed(1, "Cannot reach");
    }

    @Test
    void hivesDriverLogsNoSecretUnderAClustersLoggingConfiguration() throws IOException {
        StringWriter log = new StringWriter();
        Configuration logging = LoggerContext.getContext(false).getConfiguration();
        WriterAppender appender =
                WriterAppender.newBuilder().setName("cluster").setTarget(log).build();
        appender.start();
        logging.removeLogger("org.apache.hive");
        logging.removeLogger("org.apache.hive.jdbc");
        logging.getRootLogger().addAppender(appender, null, null);
        Configurator.setRootLevel(Level.INFO);
        try {
            new Sandbox(folder)
                    .run("catalog --create-tables --hive jdbc:hive2://127.0.0.1:" + FreePorts.free()
                            + "/;retries=2;retryInterval=1;password=hunter2;trustStorePassword=hunter2")
                    .failed(1, "Cannot connect to Hive");
            LoggerContext.getContext(false).getLogger("other").info("The log works.");
        } finally {
            Configurator.reconfigure();
        }

        assertThat(log.toString()).contains("The log works.").doesNotContain("hunter2");
    }

    /** Returns a named pipe that delivers the content once. A second reader would block forever. */
    private Path pipe(String name, byte[] content) throws Exception {
        Path pipe = folder.resolve(name);
        CommandProcess.run(folder, "mkfifo", pipe).succeeded();
        Thread writer = new Thread(new FutureTask<>(() -> Files.write(pipe, content)));
        writer.setDaemon(true);
        writer.start();
        return pipe;
    }
}
