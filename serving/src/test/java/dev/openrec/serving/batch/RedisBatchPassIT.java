package dev.openrec.serving.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.serving.redis.RedisOwnerRecord;
import dev.openrec.testkit.RedisServer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisBatchPassIT {
    @Test
    void aRestartThatNoWriteNoticesStillRepeatsThePass(@TempDir Path folder) throws Exception {
        try (RedisServer server = new RedisServer()) {
            RedisAddress address = RedisAddress.parse(server.url());
            DataFolder data = new DataFolder(FileLocation.of(folder.toFile()));
            AtomicInteger passes = new AtomicInteger();

            RedisBatchPass.writing(
                            new RedisOwnerRecord(address, data, data.history()),
                            RedisTakeoverOptions.NONE,
                            ProgressListener.SILENT)
                    .runWithoutFence(() -> {
                        server.client().set("first", "1");
                        server.client().save();
                        server.client().set("second", "2");
                        if (passes.incrementAndGet() == 1) {
                            assertThatCode(() -> {
                                        server.kill();
                                        server.start();
                                    })
                                    .doesNotThrowAnyException();
                        }
                        return server.client().set("third", "3");
                    });

            assertThat(server.client().mget("first", "second", "third")).containsExactly("1", "2", "3");
            assertThat(passes).hasValue(2);
        }
    }
}
