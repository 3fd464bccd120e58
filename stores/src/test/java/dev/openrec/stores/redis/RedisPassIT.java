package dev.openrec.stores.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.testkit.RedisServer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisPassIT {
    @Test
    void aRestartThatNoWriteNoticesStillRepeatsThePass(@TempDir Path folder) throws Exception {
        try (RedisServer server = new RedisServer()) {
            RedisAddress address = RedisAddress.parse(server.url());
            DataFolder data = new DataFolder(Location.of(folder.toFile()));
            AtomicInteger passes = new AtomicInteger();

            new RedisPass(
                            address,
                            new Origin(address, data, data.history()),
                            new Takeover(false, false),
                            true,
                            Progress.SILENT)
                    .runUnfenced(() -> {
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
