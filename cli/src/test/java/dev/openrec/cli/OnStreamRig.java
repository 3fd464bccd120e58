package dev.openrec.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a rig of its own, and ends the processes that it started. */
abstract class OnStreamRig {
    StreamRig rig;

    @BeforeEach
    void newRig(@TempDir Path folder) throws Exception {
        rig = new StreamRig(folder);
    }

    @AfterEach
    void endProcesses() throws IOException {
        rig.close();
    }
}
