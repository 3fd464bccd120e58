package dev.openrec.cli;

import dev.openrec.cli.command.ProcessContext;
import dev.openrec.rebuild.spark.SparkSettings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.time.Clock;

/** The process's entry point. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        GracefulShutdown termination = new GracefulShutdown();
        // Unlike System.out, these report a failed write, and do not encode by the locale.
        ProcessContext process = new ProcessContext(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                System.getenv(),
                Clock.systemUTC(),
                Boolean.getBoolean("openrec.terminal"),
                Boolean.getBoolean("openrec.outIsTerminal"),
                System.getProperty("openrec.command", "openrec"),
                termination::callFirst);
        int status = OpenrecCommand.FAILED;
        try {
            status = OpenrecCommand.run(process, args);
        } catch (NoClassDefFoundError e) {
            if (SparkSettings.sparkSubmitMaster().isEmpty()) {
                throw e;
            }
            System.err.println("openrec: cannot load " + e.getMessage()
                    + ". This jar runs rebuild, backfill and verify on Spark 4.0; for the rest, use the archive.");
        } finally {
            termination.finished(status);
        }
        System.exit(status);
    }
}
