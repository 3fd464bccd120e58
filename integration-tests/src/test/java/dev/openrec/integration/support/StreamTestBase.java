package dev.openrec.integration.support;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a rig of its own, and ends the processes that it started. */
public abstract class StreamTestBase {
    public StreamFixture rig;

    @BeforeEach
    void newRig(@TempDir Path folder) throws Exception {
        rig = new StreamFixture(folder);
    }

    @AfterEach
    void endProcesses() throws IOException {
        rig.close();
    }
}
