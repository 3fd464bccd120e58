package dev.openrec.integration.support;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test its own {@link StreamFixture}, and ends the processes that the test started. */
public abstract class StreamTestBase {
    public StreamFixture fixture;

    @BeforeEach
    void newFixture(@TempDir Path folder) throws Exception {
        fixture = new StreamFixture(folder);
    }

    @AfterEach
    void endProcesses() throws IOException {
        fixture.close();
    }
}
